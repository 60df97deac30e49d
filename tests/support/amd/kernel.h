/* A kernel that `translate.py` has built for the CPU, and the packet that starts it. */
#include <stdint.h>

typedef struct {
    uint16_t header, dimensions, group[3], reserved;
    uint32_t grid[3], private_bytes, shared_bytes;
    void *kernel;
    char *arguments;
    uint64_t reserved_too, *signal;
} Packet;

typedef struct {
    const char *kind;
    int offset, size;
} Argument;

typedef struct {
    void (*run)(const Packet *);
    const char *gpu;
    uint32_t argument_bytes, shared_bytes, private_bytes, registers;
    const Argument *arguments; /* the last has no kind */
} Kernel;
