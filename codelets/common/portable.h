/* The few spellings that differ between a C11 compiler and nvcc. */
#ifndef WEFT_CODELETS_PORTABLE_H
#define WEFT_CODELETS_PORTABLE_H

#ifdef __CUDACC__
#define WEFT_INLINE static __device__ __forceinline__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_ROLLED _Pragma("unroll 1")
#else
#define WEFT_INLINE static inline __attribute__((always_inline))
#define WEFT_UNROLL _Pragma("GCC unroll 32")
#define WEFT_ROLLED _Pragma("GCC unroll 1")
#endif

#define WEFT_RESTRICT __restrict__

#define WEFT_JOIN_(a, b) a##b
#define WEFT_JOIN(a, b) WEFT_JOIN_(a, b)

#endif
