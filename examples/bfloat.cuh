// The upper half of a float: all of its range, and eight bits of its precision.
#pragma once

struct bfloat {
    unsigned short bits;

    __device__ explicit bfloat(float x) : bits(__float_as_uint(x) >> 16) {}
    __device__ explicit operator float() const { return __uint_as_float((unsigned)bits << 16); }
};
