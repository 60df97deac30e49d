/* A stand-in for NVIDIA's driver and NVML. It runs no kernel; it answers, checks PTX and logs.
 *
 * -DCUDA=13000 -DPTX=90 -DMAJOR=8 -DMINOR=6 -DNAME='"..."' describe it. -DINIT=N is cuInit's
 * result (-1 crashes, -2 hangs), and -DNVML=N does the same to NVML, where 1 prints a banner.
 * -DV2 adds the two symbols that came with driver 580. -DSECOND=70 adds a GPU of that compute
 * capability. -DRETAIN=N is the result of asking for a context; -1 gives one to one process at a time.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#define API __declspec(dllexport) int
#else
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>
#define API int
#endif

static int started, contexts[2], linker;
static void *current;
static char *error_log;
static void **link_values, *first_link_value;

static void note(const char *what)
{
    const char *path = getenv("STANDIN_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        fprintf(file, "%s: %s\n", NAME, what);
        fclose(file);
    }
}

static void misbehave(int how)
{
    if (how == -1)
        *(volatile int *)1 = 0;
#ifndef _WIN32
    while (how == -2)
        sleep(1);
#endif
}

API cuInit(unsigned flags)
{
    note("cuInit");
    misbehave(INIT);
#ifndef _WIN32
    if (started && started != getpid())
        return 3;
    started = getpid();
#else
    started = 1;
#endif
    return INIT;
}

static int ready(void)
{
#ifndef _WIN32
    if (started != getpid())
        return 3;
#endif
    return started ? 0 : 3;
}

API cuGetErrorName(int code, const char **name)
{
    *name = code == 200 ? "CUDA_ERROR_INVALID_IMAGE" : "CUDA_ERROR_UNKNOWN";
    return 0;
}
API cuGetErrorString(int code, const char **text) { *text = "from the stand-in"; return 0; }
API cuDriverGetVersion(int *version) { *version = CUDA; return 0; }
#define COUNT (SECOND ? 2 : 1)
#define CAPABILITY(index) ((index) ? SECOND : 10 * MAJOR + MINOR)
API cuDeviceGetCount(int *count) { *count = COUNT; return INIT ? INIT : ready(); }
API cuDeviceGet(int *device, int index) { *device = index; return 0; }
API cuDeviceGetName(char *name, int size, int device) { strncpy(name, NAME, size); return 0; }
API cuDeviceGetUuid(char *uuid, int device) { memset(uuid, 7, 16); return 0; }
API cuDeviceGetAttribute(int *value, int which, int device)
{
    int capability = CAPABILITY(device), multiprocessors = 20;
    int threads = which <= 4 ? 1024 : 0, shared_bytes = which == 8 || which == 97 ? 49152 : 0;
    *value = which == 75 ? capability / 10 : which == 76 ? capability % 10
           : which == 16 ? multiprocessors : which == 10 ? 32 : threads | shared_bytes ?: 1;
    return 0;
}
API cuDevicePrimaryCtxRetain(void **out, int device)
{
    *out = contexts + device;
#if RETAIN == -1
    static int held;
    if (!held && flock(open(getenv("STANDIN_LOG"), O_RDONLY), LOCK_EX | LOCK_NB))
        return 46;
    held = sleep(1) + 1;
    return ready();
#endif
    return RETAIN ? RETAIN : ready();
}
API cuCtxPushCurrent(void *handle) { current = handle; return 0; }
API cuCtxSetCurrent(void *handle) { current = handle; return 0; }
API cuCtxPopCurrent(void **out) { *out = current; current = NULL; return 0; }
API cuCtxGetCurrent(void **out) { *out = current; return ready(); }
API cuCtxGetDevice(int *device) { *device = current == contexts + 1; return 0; }
API cuCtxSynchronize(void) { note("cuCtxSynchronize"); return 0; }
API cuMemGetInfo(size_t *left, size_t *all) { *left = *all = 4000000000u; return 0; }
API cuMemAlloc(void **out, size_t size) { *out = calloc(1, size); return 0; }
API cuGetExportTable(void) { return 801; } /* NVRTC asks for private functions: not supported */
API cuLaunchKernel(void) { note("cuLaunchKernel"); return 0; }

#ifdef V2
/* The real ones follow the context that they are given. A caller that passes none leaves there
 * whatever the register held, so all but our own context count as the address that users see. */
static int follow(void *handle) { return *(volatile int *)(handle == contexts ? handle : (void *)1); }
API cuCtxGetDevice_v2(int *device, void *handle) { *device = follow(handle); return 0; }
API cuCtxSynchronize_v2(void *handle) { return follow(handle); }
#endif

API cuLinkCreate(unsigned count, int *options, void **values, void **state)
{
    for (unsigned i = 0; i < count; i++)
        if (options[i] == 5) /* CU_JIT_ERROR_LOG_BUFFER */
            error_log = values[i];
    link_values = count ? values : NULL;
    first_link_value = count ? values[0] : NULL;
    *state = &linker;
    return 0;
}

API cuLinkAddData(void *state, int kind, const char *data)
{
    int major, minor;
    char line[32];
    const char *found = kind == 1 ? strstr(data, ".version") : NULL;
    if (!found || sscanf(found, ".version %d.%d", &major, &minor) != 2)
        return 0;
    sprintf(line, "PTX %d.%d", major, minor);
    note(line);
    if (10 * major + minor <= PTX)
        return 0;
    sprintf(error_log, "Unsupported .version %d.%d; current version is '%d.%d'", major, minor,
            PTX / 10, PTX % 10);
    return 222;
}

API cuLinkAddFile(void *state, int kind, const char *path)
{
    FILE *file = fopen(path, "rb");
    return file ? fclose(file) : 301;
}
API cuLinkComplete(void *state, void **image, size_t *size)
{
    /* Only enough of an ELF header to carry the ABI version of this driver's code. */
    static char linked[64] = {127, 'E', 'L', 'F', 2, 1, 1, 0, CUDA < 13000 ? 7 : 8, 'L'};
    /* The real one writes to the options here. If they were freed, it crashes, but only later. */
    if (link_values && link_values[0] != first_link_value)
        misbehave(-1);
    *image = linked;
    *size = sizeof linked;
    return 0;
}
static int load(void **module, const char *image)
{
    note(memcmp(image, "\177ELF", 4) || image[9] == 'L' ? "loaded the driver's own link" : "loaded a cubin");
    if (!memcmp(image, "\177ELF", 4) && image[8] >= 8 && CUDA < 13000 && MAJOR < 10)
        return 200; /* CUDA 13's cubins have a new ABI version, which older drivers do not know */
    *module = malloc(1);
    return 0;
}
API cuModuleLoadDataEx(void **module, const char *image) { return load(module, image); }
API cuLibraryLoadData(void **module, const char *image) { return load(module, image); }
API cuModuleGetFunction(void **function) { *function = &linker; return 0; }
API cuLibraryGetKernel(void **function) { *function = &linker; return 0; }
API cuFuncGetAttribute(int *value, int which) { *value = which ? 0 : 1024; return 0; }
API cuKernelGetAttribute(int *value, int which) { return cuFuncGetAttribute(value, which); }

#define NOTHING(name) API name(void) { return 0; }
NOTHING(cuLinkDestroy) NOTHING(cuModuleUnload) NOTHING(cuDevicePrimaryCtxRelease)
NOTHING(cuIpcOpenMemHandle) NOTHING(cuMemFree) NOTHING(cuMemcpyHtoD) NOTHING(cuMemcpyDtoH)
NOTHING(cuFuncSetAttribute) NOTHING(cuKernelSetAttribute) NOTHING(cuTensorMapEncodeTiled)
NOTHING(cuMemcpyHtoDAsync) NOTHING(cuMemcpyDtoHAsync) NOTHING(cuMemcpyDtoD) NOTHING(cuMemsetD8)
NOTHING(cuMemcpyDtoDAsync) NOTHING(cuMemsetD8Async) NOTHING(cuMemFreeHost) NOTHING(cuStreamDestroy)
NOTHING(cuStreamSynchronize) NOTHING(cuEventRecord) NOTHING(cuEventDestroy) NOTHING(cuEventElapsedTime)
NOTHING(cuLaunchCooperativeKernel) NOTHING(unknown)

static int handle(void **out) { *out = calloc(1, 64); return 0; }
API cuStreamCreate(void **out) { return handle(out); }
API cuStreamCreateWithPriority(void **out) { return handle(out); }
API cuEventCreate(void **out) { return handle(out); }
API cuMemHostAlloc(void **out, size_t size) { return cuMemAlloc(out, size); }
API cuModuleGetGlobal(void **out, size_t *size) { *size = 4; return handle(out); }
API cuLibraryGetGlobal(void **out, size_t *size) { return cuModuleGetGlobal(out, size); }
API cuMemGetAddressRange(void **base, size_t *size, void *at) { *base = at; *size = 1 << 20; return 0; }
API cuPointerGetAttribute(void **out, int which, void *at) { if (which == 3) *out = at; return 0; }
API cuStreamIsCapturing(void *stream, int *status) { *status = 0; return 0; }
API cuStreamGetCaptureInfo(void *stream, int *status) { *status = 0; return 0; }
API cuMemAllocFromPoolAsync(void **out, size_t size) { return cuMemAlloc(out, size); }
API cuOccupancyMaxPotentialBlockSize(int *grid, int *block) { *grid = *block = 32; return 0; }
API cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks) { *blocks = 8; return 0; }

/* cuda-python asks for each function by the version that it was built for, as here. */
API cuGetProcAddress(const char *name, void **function)
{
#ifdef _WIN32
    *function = (void *)GetProcAddress(GetModuleHandleA("nvcuda.dll"), name);
#else
    Dl_info self;
    dladdr((void *)note, &self);
    *function = dlsym(dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD), name);
#endif
    if (!*function)
        *function = (void *)unknown;
    return 0;
}
API cuGetProcAddress_v2(const char *name, void **function) { return cuGetProcAddress(name, function); }

NOTHING(nvmlShutdown)
API nvmlInit_v2(void)
{
    const char *path = getenv("STANDIN_NVML_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        fputs("nvmlInit\n", file);
        fclose(file);
    }
    if (NVML == 1)
        printf("Welcome to cluster 7.1\nGPU quota: 50.0");
    fflush(stdout);
    misbehave(NVML);
    return 0;
}
API nvmlDeviceGetCount_v2(unsigned *count) { *count = COUNT; return 0; }
API nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu) { *gpu = (void *)(size_t)index; return 0; }
API nvmlDeviceGetName(void *gpu, char *name, unsigned size) { strncpy(name, NAME, size); return 0; }
API nvmlDeviceGetUUID(void *gpu, char *uuid, unsigned size) { strcpy(uuid, "GPU-0707"); return 0; }
API nvmlSystemGetDriverVersion(char *text, unsigned size) { strcpy(text, RELEASE); return 0; }
API nvmlDeviceGetCudaComputeCapability(void *gpu, int *major, int *minor)
{
    *major = CAPABILITY(gpu) / 10;
    *minor = CAPABILITY(gpu) % 10;
    return 0;
}
