// A device function in Numba's calling convention: the result through a pointer, and 0 for success.
extern "C" __device__ int blend(float *result, float x, float y)
{
    *result = fmaf(0.25f, x, __saturatef(y));
    return 0;
}
