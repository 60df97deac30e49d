/* A stand-in for libhsa-runtime64. A packet has run when its queue's doorbell has been rung.
 * Each agent has one region and one pool of memory, with the agent's own number. */
#include "device.h"

enum { CPU = 1, CARD, PACKETS = 64, DISPATCH = 2, NO_SYMBOL = 0x1013 };
typedef int Visit(uint64_t, void *);
typedef struct {
    uint32_t type, features;
    Packet *ring;
    void *doorbell;
    uint32_t size, reserved;
    uint64_t id, written;
} Queue;

NOTHING(hsa_init) NOTHING(hsa_queue_destroy) NOTHING(hsa_signal_destroy)
NOTHING(hsa_code_object_destroy) NOTHING(hsa_executable_destroy) NOTHING(hsa_executable_freeze)
NOTHING(hsa_amd_agents_allow_access) NOTHING(hsa_memory_register) NOTHING(hsa_memory_deregister)

int hsa_iterate_agents(Visit visit, void *data) { return visit(CPU, data) || visit(CARD, data); }
int hsa_agent_iterate_regions(uint64_t agent, Visit visit, void *data) { return visit(agent, data); }
int hsa_amd_agent_iterate_memory_pools(uint64_t agent, Visit visit, void *data) { return visit(agent, data); }
int hsa_system_get_info(int which, uint16_t *value) { return GIVE(value, 1); }

int hsa_agent_get_info(uint64_t agent, int which, void *value)
{
    switch (which) {
    case 0:
        return !strcpy(value, agent == CARD ? GPU : "CPU");
    case 1:
        return !strcpy(value, "AMD");
    case 2: case 17: /* whether it runs kernels; whether it is a GPU */
        return GIVE((uint32_t *)value, agent == CARD);
    case 6:
        return GIVE((uint32_t *)value, WAVE);
    case 7:
        return !memcpy(value, (uint16_t[]){1024, 1024, 1024}, 6);
    case 15: /* a queue takes several writers */
        return GIVE((uint32_t *)value, 0);
    default:
        return GIVE((uint32_t *)value, PACKETS);
    }
}

int hsa_region_get_info(uint64_t region, int which, void *value)
{
    switch (which) {
    case 0: case 1: /* it is global; it serves for arguments, and is fine- and coarse-grained */
        return GIVE((uint32_t *)value, which ? 7 : 0);
    case 5: case 15: case 0xA000: /* it can be allocated, and reached */
        return GIVE((_Bool *)value, 1);
    default:
        return GIVE((size_t *)value, 1 << 30);
    }
}

int hsa_amd_memory_pool_get_info(uint64_t pool, int which, void *value) { return hsa_region_get_info(pool, which, value); }
int hsa_memory_allocate(uint64_t region, size_t size, void **memory) { return GIVE(memory, junk(size)); }
int hsa_amd_memory_pool_allocate(uint64_t pool, size_t size, int flags, void **memory) { return GIVE(memory, junk(size)); }
int hsa_memory_free(void *memory) { return free(memory), 0; }
int hsa_amd_memory_pool_free(void *memory) { return free(memory), 0; }
int hsa_memory_copy(void *to, void *from, size_t size) { return memmove(to, from, size), 0; }

int hsa_amd_memory_async_copy(void *to, uint64_t receiver, void *from, uint64_t sender, size_t size,
                              uint32_t count, void *after, uint64_t *signal)
{
    return hsa_memory_copy(to, from, size) || GIVE(signal, 0);
}

int hsa_signal_create(uint64_t value, uint32_t count, void *consumers, uint64_t **signal)
{
    *signal = junk(sizeof value);
    return GIVE(*signal, value);
}

uint64_t hsa_signal_load_relaxed(uint64_t *signal) { return *signal; }
uint64_t hsa_signal_load_acquire(uint64_t *signal) { return *signal; }
uint64_t hsa_signal_wait_acquire(uint64_t *signal) { return *signal; }

int hsa_queue_create(uint64_t agent, uint32_t size, int type, void *callback, void *data,
                     uint32_t private_bytes, uint32_t shared_bytes, Queue **queue)
{
    *queue = junk(sizeof(Queue));
    return GIVE(*queue, ((Queue){type, 1, junk(size * sizeof(Packet)), *queue, size}));
}

uint64_t hsa_queue_add_write_index_acq_rel(Queue *queue, uint64_t count) { return (queue->written += count) - count; }
uint64_t hsa_queue_load_read_index_acquire(Queue *queue) { return queue->written - 1; }

void hsa_signal_store_release(Queue *queue, uint64_t index)
{
    Packet *packet = queue->ring + index % queue->size;
    if ((packet->header & 255) == DISPATCH)
        ((Kernel *)packet->kernel)->run(packet);
    if (packet->signal)
        *packet->signal = 0;
}

int hsa_code_object_deserialize(void *code, size_t size, char *options, void **copy) { return GIVE(copy, copy_of(code)); }
int hsa_executable_create(int profile, int state, char *options, void **executable) { return GIVE(executable, junk(8)); }
int hsa_executable_load_code_object(void **executable, uint64_t agent, void *code) { return GIVE(executable, code); }

int hsa_executable_get_symbol(void **executable, char *module, char *name, uint64_t agent,
                              int convention, const Kernel **symbol)
{
    return (*symbol = kernel_in(*executable, name)) ? 0 : NO_SYMBOL;
}

int hsa_executable_symbol_get_info(const Kernel *symbol, int which, uint32_t *value)
{
    if (which == 22)
        return GIVE((const Kernel **)value, symbol);
    return GIVE(value, which == 11   ? symbol->argument_bytes
                       : which == 13 ? symbol->shared_bytes
                                     : symbol->private_bytes);
}
