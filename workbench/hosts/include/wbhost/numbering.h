// CANN's numbers for types and formats (metadef, graph/c_types.h).
#pragma once

// Name, number, bytes. A size above 1000 counts bits, and -1 is no size.
#define WB_DATA_TYPES(ROW)        \
    ROW(DT_FLOAT, 0, 4)           \
    ROW(DT_FLOAT16, 1, 2)         \
    ROW(DT_INT8, 2, 1)            \
    ROW(DT_INT32, 3, 4)           \
    ROW(DT_UINT8, 4, 1)           \
    ROW(DT_INT16, 6, 2)           \
    ROW(DT_UINT16, 7, 2)          \
    ROW(DT_UINT32, 8, 4)          \
    ROW(DT_INT64, 9, 8)           \
    ROW(DT_UINT64, 10, 8)         \
    ROW(DT_DOUBLE, 11, 8)         \
    ROW(DT_BOOL, 12, 1)           \
    ROW(DT_STRING, 13, -1)        \
    ROW(DT_DUAL_SUB_INT8, 14, 1)  \
    ROW(DT_DUAL_SUB_UINT8, 15, 1) \
    ROW(DT_COMPLEX64, 16, 8)      \
    ROW(DT_COMPLEX128, 17, 16)    \
    ROW(DT_QINT8, 18, 1)          \
    ROW(DT_QINT16, 19, 2)         \
    ROW(DT_QINT32, 20, 4)         \
    ROW(DT_QUINT8, 21, 1)         \
    ROW(DT_QUINT16, 22, 2)        \
    ROW(DT_RESOURCE, 23, 8)       \
    ROW(DT_STRING_REF, 24, -1)    \
    ROW(DT_DUAL, 25, 5)           \
    ROW(DT_VARIANT, 26, 8)        \
    ROW(DT_BF16, 27, 2)           \
    ROW(DT_UNDEFINED, 28, -1)     \
    ROW(DT_INT4, 29, 1004)        \
    ROW(DT_UINT1, 30, 1001)       \
    ROW(DT_INT2, 31, 1002)        \
    ROW(DT_UINT2, 32, 1002)       \
    ROW(DT_COMPLEX32, 33, 4)      \
    ROW(DT_HIFLOAT8, 34, 1)       \
    ROW(DT_FLOAT8_E5M2, 35, 1)    \
    ROW(DT_FLOAT8_E4M3FN, 36, 1)  \
    ROW(DT_FLOAT8_E8M0, 37, 1)    \
    ROW(DT_FLOAT6_E3M2, 38, 1006) \
    ROW(DT_FLOAT6_E2M3, 39, 1006) \
    ROW(DT_FLOAT4_E2M1, 40, 1004) \
    ROW(DT_FLOAT4_E1M2, 41, 1004) \
    ROW(DT_HIFLOAT4, 42, 1004)    \
    ROW(DT_MAX, 43, -1)

#define WB_FORMATS(ROW)                             \
    ROW(FORMAT_NCHW, 0)                             \
    ROW(FORMAT_NHWC, 1)                             \
    ROW(FORMAT_ND, 2)                               \
    ROW(FORMAT_NC1HWC0, 3)                          \
    ROW(FORMAT_FRACTAL_Z, 4)                        \
    ROW(FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS, 11)  \
    ROW(FORMAT_NC1HWC0_C04, 12)                     \
    ROW(FORMAT_FRACTAL_Z_C04, 13)                   \
    ROW(FORMAT_CHWN, 14)                            \
    ROW(FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, 15) \
    ROW(FORMAT_HWCN, 16)                            \
    ROW(FORMAT_HASHTABLE_LOOKUP_LOOKUPS, 20)        \
    ROW(FORMAT_HASHTABLE_LOOKUP_KEYS, 21)           \
    ROW(FORMAT_HASHTABLE_LOOKUP_VALUE, 22)          \
    ROW(FORMAT_HASHTABLE_LOOKUP_OUTPUT, 23)         \
    ROW(FORMAT_HASHTABLE_LOOKUP_HITS, 24)           \
    ROW(FORMAT_C1HWNCoC0, 25)                       \
    ROW(FORMAT_MD, 26)                              \
    ROW(FORMAT_NDHWC, 27)                           \
    ROW(FORMAT_FRACTAL_ZZ, 28)                      \
    ROW(FORMAT_FRACTAL_NZ, 29)                      \
    ROW(FORMAT_NCDHW, 30)                           \
    ROW(FORMAT_DHWCN, 31)                           \
    ROW(FORMAT_NDC1HWC0, 32)                        \
    ROW(FORMAT_FRACTAL_Z_3D, 33)                    \
    ROW(FORMAT_CN, 34)                              \
    ROW(FORMAT_NC, 35)                              \
    ROW(FORMAT_DHWNC, 36)                           \
    ROW(FORMAT_FRACTAL_Z_G, 39)                     \
    ROW(FORMAT_RESERVED, 40)                        \
    ROW(FORMAT_ALL, 41)                             \
    ROW(FORMAT_NULL, 42)                            \
    ROW(FORMAT_NYUV, 45)                            \
    ROW(FORMAT_NYUV_A, 46)                          \
    ROW(FORMAT_NCL, 47)                             \
    ROW(FORMAT_FRACTAL_NZ_C0_16, 50)                \
    ROW(FORMAT_FRACTAL_NZ_C0_32, 51)                \
    ROW(FORMAT_FRACTAL_NZ_C0_2, 52)                 \
    ROW(FORMAT_FRACTAL_NZ_C0_4, 53)                 \
    ROW(FORMAT_FRACTAL_NZ_C0_8, 54)                 \
    ROW(FORMAT_END, 55)                             \
    ROW(FORMAT_MAX, 255)

#define WB_C_ENUMERATOR(name, number, ...) C_##name = number,
enum C_DataType { WB_DATA_TYPES(WB_C_ENUMERATOR) };
enum C_Format { WB_FORMATS(WB_C_ENUMERATOR) };
