/* Empty on purpose. clang's CUDA wrapper includes this cuRAND header, which a parse never uses. */
