// A 16-bit number with eight bits after the point, for the Numbast stage to bind.
#pragma once

struct fixed16 {
    short bits;

    __host__ __device__ fixed16() : bits(0) {}
    __host__ __device__ explicit fixed16(float x) : bits((short)(x * 256.0f)) {}
    __host__ __device__ explicit operator float() const { return bits / 256.0f; }
};

__device__ inline fixed16 operator+(const fixed16 &x, const fixed16 &y)
{
    fixed16 sum;
    sum.bits = x.bits + y.bits;
    return sum;
}

__device__ inline fixed16 twice(fixed16 x) { return x + x; }
