/* A stand-in for libamdhip64. Every call has ended when it returns. */
#include <time.h>

#include "device.h"

enum { NOT_FOUND = 500, MOST_BLOCKS = 4096, ARCHITECTURE_OFFSET = 1160 };

NOTHING(hipInit) NOTHING(hipSetDevice) NOTHING(hipDeviceSynchronize) NOTHING(hipModuleUnload)
NOTHING(hipDevicePrimaryCtxRelease) NOTHING(hipDevicePrimaryCtxReset) NOTHING(hipFree)
NOTHING(hipStreamSynchronize) NOTHING(hipStreamDestroy) NOTHING(hipStreamWaitEvent)
NOTHING(hipEventSynchronize) NOTHING(hipEventQuery) NOTHING(hipEventDestroy) NOTHING(hipHostFree)
NOTHING(hipHostRegister) NOTHING(hipHostUnregister) NOTHING(hipFreeHost)

int hipDriverGetVersion(int *version) { return GIVE(version, 60300000); }
int hipRuntimeGetVersion(int *version) { return hipDriverGetVersion(version); }
int hipGetDeviceCount(int *count) { return GIVE(count, 1); }
int hipGetDevice(int *device) { return GIVE(device, 0); }
int hipDeviceGet(int *device, int index) { return GIVE(device, index); }
int hipDevicePrimaryCtxRetain(size_t *context) { return GIVE(context, 1); }
int hipDeviceGetName(char *name) { return !strcpy(name, "AMD stand-in"); }
int hipDeviceGetUuid(char *uuid) { return !memset(uuid, 'u', 16); }
int hipMemGetInfo(size_t *left, size_t *total) { return GIVE(left, *total = 1 << 30); }
int hipStreamCreateWithFlags(void **stream) { return GIVE(stream, junk(1)); }
int hipEventCreateWithFlags(clock_t **event) { return GIVE(event, junk(sizeof(clock_t))); }
int hipEventRecord(clock_t *event) { return GIVE(event, clock()); }
int hipEventElapsedTime(float *ms, clock_t *a, clock_t *b) { return GIVE(ms, (*b - *a) / 1e3); }

int hipGetDevicePropertiesR0600(char *properties)
{
    return hipDeviceGetName(properties) || !strcpy(properties + ARCHITECTURE_OFFSET, GPU);
}

int hipDeviceGetAttribute(int *value, int which)
{
    switch (which) {
    case 26: case 27: case 28: case 56: /* a block's largest sides and size */
        return GIVE(value, 1024);
    case 29: case 30: case 31: case 74: /* a grid's largest sides; shared memory */
        return GIVE(value, 65536);
    default:
        return GIVE(value, which == 87 ? WAVE : 1);
    }
}

static struct { char *start; size_t size; } blocks[MOST_BLOCKS], *next_block = blocks;

int hipMalloc(void **memory, size_t size)
{
    if (next_block == blocks + MOST_BLOCKS)
        return 2; /* out of memory */
    next_block->size = size;
    return GIVE(memory, next_block++->start = junk(size));
}

int hipMemGetAddressRange(char **start, size_t *size, char *address)
{
    for (typeof(next_block) block = blocks; block < next_block; block++)
        if (block->start <= address && address <= block->start + block->size)
            return GIVE(start, block->start) || GIVE(size, block->size);
    return NOT_FOUND;
}

int hipPointerGetAttribute(void **value, int which, void *pointer) { return GIVE(value, pointer); }
int hipModuleOccupancyMaxPotentialBlockSize(int *grid, int *block) { return GIVE(grid, *block = 64); }
int hipHostGetDevicePointer(void **device, void *host) { return GIVE(device, host); }
int hipMemcpyHtoD(void *to, void *from, size_t size) { return memmove(to, from, size), 0; }
int hipMemsetD8(void *to, char value, size_t size) { return memset(to, value, size), 0; }

#define LIKE(other, name) typeof(other) name __attribute__((alias(#other)));
LIKE(hipMalloc, hipHostAlloc) LIKE(hipMalloc, hipHostMalloc) LIKE(hipMalloc, hipMallocManaged)
LIKE(hipMemcpyHtoD, hipMemcpyDtoH) LIKE(hipMemcpyHtoD, hipMemcpyDtoD)
LIKE(hipMemcpyHtoD, hipMemcpyHtoDAsync) LIKE(hipMemcpyHtoD, hipMemcpyDtoHAsync)
LIKE(hipMemcpyHtoD, hipMemcpyDtoDAsync) LIKE(hipMemsetD8, hipMemsetD8Async)

int hipModuleLoadData(void **module, void *code) { return GIVE(module, copy_of(code)); }

int hipModuleGetFunction(const Kernel **kernel, void *module, const char *name)
{
    char *symbol;
    asprintf(&symbol, "%s.kd", name);
    return (*kernel = kernel_in(module, symbol)) ? 0 : NOT_FOUND;
}

int hipFuncGetAttribute(int *value, int which, const Kernel *kernel)
{
    int known[] = {1024, kernel->shared_bytes, 0, kernel->private_bytes, kernel->registers};
    return GIVE(value, which < 5 ? known[which] : 0);
}

/* A hidden argument's value. Its name ends in its axis. */
static uint64_t hidden(const char *kind, const Packet *packet)
{
    int axis = kind[strlen(kind) - 1] - 'x';
    if (strstr(kind, "block_count"))
        return packet->grid[axis] / packet->group[axis];
    if (strstr(kind, "group_size"))
        return packet->group[axis];
    return strstr(kind, "grid_dims") ? 3 : 0;
}

int hipModuleLaunchKernel(const Kernel *kernel, uint32_t x, uint32_t y, uint32_t z, uint32_t bx,
                          uint32_t by, uint32_t bz, uint32_t shared, void *stream, void **values)
{
    Packet packet = {.dimensions = 3, .group = {bx, by, bz}, .grid = {x * bx, y * by, z * bz}};
    packet.arguments = junk(kernel->argument_bytes);
    for (const Argument *argument = kernel->arguments; argument->kind; argument++) {
        uint64_t own = hidden(argument->kind, &packet);
        void *value = strstr(argument->kind, "hidden") ? &own : *values++;
        memcpy(packet.arguments + argument->offset, value, argument->size);
    }
    kernel->run(&packet);
    free(packet.arguments);
    return 0;
}
