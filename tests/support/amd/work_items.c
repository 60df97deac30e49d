/* Runs one kernel on the CPU. Its work-items take turns, so that they can wait for each other.
 * Each `amdgcn_NAME` stands for LLVM's intrinsic `llvm.amdgcn.NAME`. */
#include <math.h>
#include <stdlib.h>
#include <ucontext.h>

#include "kernel.h"
#include "metadata.h" /* this kernel's, from its code object */

#define MOST 1024
enum { READY, AT_BARRIER, ENDED };

void entry(char *arguments);

static const Packet *packet;
static uint32_t group[3], size[3], item, count, offered[MOST];
static ucontext_t scheduler, items[MOST];
static char state[MOST], stacks[MOST][1 << 16];

static void pass(int next)
{
    state[item] = next;
    swapcontext(&items[item], &scheduler);
}

static void start(void)
{
    entry(packet->arguments);
    pass(ENDED);
}

static int resume_all(int which)
{
    int resumed = 0;
    for (item = 0; item < count; item++)
        if (state[item] == which) {
            resumed++;
            swapcontext(&scheduler, &items[item]);
        }
    return resumed;
}

static void run_group(void)
{
    count = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t left = packet->grid[axis] - group[axis] * packet->group[axis];
        count *= size[axis] = left < packet->group[axis] ? left : packet->group[axis];
    }
    if (count > MOST)
        abort();
    for (item = 0; item < count; item++) {
        getcontext(&items[item]);
        items[item].uc_stack = (stack_t){.ss_sp = stacks[item], .ss_size = sizeof *stacks};
        makecontext(&items[item], start, 0);
        state[item] = READY;
    }
    while (resume_all(READY) || resume_all(AT_BARRIER))
        ;
}

static void run(const Packet *given)
{
    packet = given;
#define ALONG(axis) \
    for (group[axis] = 0; group[axis] * packet->group[axis] < packet->grid[axis]; group[axis]++)
    ALONG(2) ALONG(1) ALONG(0) run_group();
}

const Kernel kernel = {run, METADATA};

const void *amdgcn_dispatch_ptr(void) { return packet; }
const void *amdgcn_implicitarg_ptr(void) { return packet->arguments + HIDDEN_OFFSET; }
uint32_t amdgcn_workgroup_id_x(void) { return group[0]; }
uint32_t amdgcn_workgroup_id_y(void) { return group[1]; }
uint32_t amdgcn_workgroup_id_z(void) { return group[2]; }
uint32_t amdgcn_workitem_id_x(void) { return item % size[0]; }
uint32_t amdgcn_workitem_id_y(void) { return item / size[0] % size[1]; }
uint32_t amdgcn_workitem_id_z(void) { return item / size[0] / size[1]; }
void amdgcn_s_barrier(void) { pass(AT_BARRIER); }
void amdgcn_s_waitcnt(int counters) {}

/* A wave's lanes keep in step only where they all take the same path to these. */
#define LANE (item % WAVE)
#define FIRST (item - LANE)
void amdgcn_wave_barrier(void) { pass(READY); }
uint32_t amdgcn_wavefrontsize(void) { return WAVE; }

static uint32_t below(uint64_t mask) { return __builtin_popcountll(mask & ((1ull << LANE) - 1)); }
uint32_t amdgcn_mbcnt_lo(uint32_t mask, uint32_t base) { return base + below(mask); }
uint32_t amdgcn_mbcnt_hi(uint32_t mask, uint32_t base) { return base + below((uint64_t)mask << 32); }

static uint32_t exchange(uint32_t value, uint32_t to, uint32_t from)
{
    offered[FIRST + to % WAVE] = value;
    pass(READY);
    value = offered[FIRST + from % WAVE];
    pass(READY);
    return value;
}

uint32_t amdgcn_ds_bpermute(uint32_t from, uint32_t value) { return exchange(value, LANE, from / 4); }
uint32_t amdgcn_ds_permute(uint32_t to, uint32_t value) { return exchange(value, to / 4, LANE); }

#define MATHS(T, NAME)                                                                          \
    T amdgcn_rcp_##NAME(T x) { return 1 / x; }                                                  \
    T amdgcn_rsq_##NAME(T x) { return 1 / sqrt(x); }                                            \
    T amdgcn_sqrt_##NAME(T x) { return sqrt(x); }                                               \
    T amdgcn_exp2_##NAME(T x) { return exp2(x); }                                               \
    T amdgcn_log_##NAME(T x) { return log2(x); }                                                \
    T amdgcn_fract_##NAME(T x) { return x - floor(x); }                                         \
    T amdgcn_frexp_mant_##NAME(T x) { return frexp(x, &(int){0}); }                             \
    int amdgcn_frexp_exp_i32_##NAME(T x) { int e = 0; return isfinite(x) && frexp(x, &e), e; }  \
    T amdgcn_trig_preop_##NAME(T x, int part) { abort(); /* only for sines of 2**30 and more */ } \
    _Bool amdgcn_class_##NAME(T x, int classes)                                                 \
    {                                                                                           \
        int kind = fpclassify(x);                                                               \
        int rank = kind == FP_ZERO ? 0 : kind == FP_SUBNORMAL ? 1 : kind == FP_NORMAL ? 2 : 3;  \
        return classes >> (isnan(x) ? 1 : signbit(x) ? 5 - rank : 6 + rank) & 1;                \
    }
MATHS(float, f32)
MATHS(double, f64)
