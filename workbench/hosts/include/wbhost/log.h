// The log and check macros of the ops-* repositories (opbase, log/log.h).
#pragma once

#include "wbhost/core.h"
#include "wbhost/system_log.h"

namespace wbhost {

template <class... Parts>
std::string text_of(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

}  // namespace wbhost

namespace Ops::Base {

inline uint64_t GetTid() { return syscall(SYS_gettid); }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const char* name) { return name ? name : "nil"; }
inline std::string GetOpInfo(const gert::ExtendedKernelContext* context) {
    return context ? context->GetNodeName() : "nil";
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) text += (axis ? ", " : "") + std::to_string(shape[axis]);
    return "[" + text + "]";
}
inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
    return "[" + text + "]";
}

}  // namespace Ops::Base

#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif

#define OP_LOGE(op, ...) WB_LOG_ERROR(__VA_ARGS__)
#define OP_LOGW(...) WB_NOT_LOGGED
#define OP_LOGI(...) WB_NOT_LOGGED
#define OP_LOGD(...) WB_NOT_LOGGED
#define OP_LOGE_WITHOUT_REPORT(op, ...) WB_LOG_ERROR(__VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(op, ...) WB_LOG_ERROR(__VA_ARGS__)
#define D_OP_LOGE(op, ...) WB_LOG_ERROR(__VA_ARGS__)
#define D_OP_LOGW(...) WB_NOT_LOGGED
#define D_OP_LOGI(...) WB_NOT_LOGGED
#define D_OP_LOGD(...) WB_NOT_LOGGED
#define OpLogSub(module, level, op, ...) ::wbhost::log(level, __FILE__, __LINE__, __VA_ARGS__)
#define OpLogErrSub(module, level, op, ...) ::wbhost::log(level, __FILE__, __LINE__, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)  \
    do {                                              \
        if ((pointer) == nullptr) {                   \
            WB_LOG_ERROR("%s is nullptr!", #pointer); \
            return ge::GRAPH_FAILED;                  \
        }                                             \
    } while (0)

#define WB_LOG_TEXT(...) WB_LOG_ERROR("%s", ::wbhost::text_of(__VA_ARGS__))
#define WB_LOG_EXPECTED(what, name, given, expected) \
    WB_LOG_TEXT("The " what " of ", name, " is ", given, ", and should be ", expected, ".")
#define WB_LOG_REASON(what, name, given, reason) WB_LOG_TEXT("Invalid " what " of ", name, " (", given, "): ", reason)

#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) WB_LOG_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) WB_LOG_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) WB_LOG_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) WB_LOG_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) WB_LOG_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) WB_LOG_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) WB_LOG_EXPECTED("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) WB_LOG_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) WB_LOG_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) WB_LOG_REASON("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) WB_LOG_REASON("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) WB_LOG_REASON("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) WB_LOG_REASON("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) WB_LOG_REASON("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) WB_LOG_REASON("sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) WB_LOG_REASON("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) WB_LOG_REASON("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) WB_LOG_REASON("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) WB_LOG_REASON("types", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) WB_LOG_REASON("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) WB_LOG_REASON("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) WB_LOG_REASON("numbers of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) WB_LOG_REASON("length", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, ...) WB_LOG_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, ...) WB_LOG_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) WB_LOG_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) WB_LOG_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) WB_LOG_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) WB_LOG_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, file, ...) WB_LOG_REASON("setting", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) WB_LOG_TEXT(name, " is required, and is missing.")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) WB_LOG_TEXT("Invalid ", name, ": ", reason)
