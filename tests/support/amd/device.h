/* What the two stand-in runtimes share. Device memory is host memory, and holds junk at first.
 * STANDIN_GPU names the GPU. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernel.h"

#define NOTHING(name) int name(void) { return 0; }
#define GIVE(place, value) (*(place) = (value), 0)
#define GPU (getenv("STANDIN_GPU") ?: "gfx90a")
#define WAVE (strlen(GPU) > strlen("gfx90a") ? 32 : 64)

static void *junk(size_t size) { return memset(aligned_alloc(256, (size | 255) + 1), 0xCD, size); }

/* A copy of a code object, which ends with its table of sections. */
static Elf64_Ehdr *copy_of(const Elf64_Ehdr *code)
{
    size_t size = code->e_shoff + code->e_shnum * code->e_shentsize;
    return memcpy(malloc(size), code, size);
}

static const Kernel *kernel_in(const Elf64_Ehdr *code, const char *symbol)
{
    char *folder, *command, *library;
    asprintf(&folder, "%s/standin-XXXXXX", getenv("TMPDIR"));
    asprintf(&library, "%s/kernel.so", mkdtemp(folder));
    asprintf(&command, TRANSLATE " '%s' '%s'", library, symbol);
    FILE *input = popen(command, "w");
    fwrite(code, code->e_shoff + code->e_shnum * code->e_shentsize, 1, input);
    const Kernel *found = pclose(input) ? NULL : dlsym(dlopen(library, RTLD_NOW), "kernel");
    return found && !strcmp(found->gpu, GPU) ? found : NULL;
}
