/* Stand-ins for ROCm's libraries: -DHSA, -DROCMLITE, or neither for a library that those two need.
 * Each logs the file that it was loaded from. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int note(const char *text)
{
    const char *path = getenv("STANDIN_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    return file && fprintf(file, "%s\n", text) && fclose(file);
}

__attribute__((constructor)) static void loaded(void)
{
    Dl_info self;
    if (dladdr((void *)loaded, &self))
        note(self.dli_fname);
}

#define NOTHING(name) int name(void) { return helper(); }
int helper(void);

#if defined HSA
NOTHING(hsa_init) NOTHING(hsa_agent_iterate_regions) NOTHING(hsa_amd_agent_iterate_memory_pools)
NOTHING(hsa_queue_destroy)

int hsa_iterate_agents(int (*visit)(uint64_t, void *), void *data) { return visit(1, data); }

int hsa_agent_get_info(uint64_t agent, int which, void *value)
{
    if (which <= 1)
        strcpy(value, which ? "AMD" : "gfx906");
    else
        *(uint32_t *)value = 1; /* among others: it runs kernels, and it is a GPU */
    return 0;
}

int hsa_queue_create(uint64_t agent, uint32_t size, int type, void *callback, void *data,
                     uint32_t private_size, uint32_t group_size, void **queue)
{
    *queue = calloc(1, 256);
    return 0;
}
#elif defined ROCMLITE
NOTHING(ROC_Initialize) NOTHING(ROC_ParseModule) NOTHING(ROC_ParseBitcode)
NOTHING(ROC_ModuleEmitBRIG) NOTHING(ROC_SetCommandLineOption)
int ROC_Finalize(void) { return note("ROC_Finalize"); }
#else
int helper(void) { return 0; }
#endif
