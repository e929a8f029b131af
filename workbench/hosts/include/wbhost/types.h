// The graph engine's status codes, data types, formats and strings.
#pragma once

#include "wbhost/numbering.h"
#include "wbhost/standard.h"

using UINT32 = uint32_t;

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;
using graphStatus = uint32_t;
using Status = uint32_t;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_NODE_WITHOUT_CONST_INPUT = 50331648;
constexpr graphStatus GRAPH_NODE_NEED_REPASS = 50331647;
constexpr graphStatus GRAPH_INVALID_IR_DEF = 50331646;
constexpr graphStatus GRAPH_MEM_OPERATE_FAILED = 50331539;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr graphStatus GRAPH_MEMCPY_FAILED = 50331537;
constexpr graphStatus GRAPH_MEMSET_FAILED = 50331536;
constexpr graphStatus GRAPH_MATH_CAL_FAILED = 50331429;
constexpr graphStatus GRAPH_ADD_OVERFLOW = 50331428;
constexpr graphStatus GRAPH_MUL_OVERFLOW = 50331427;
constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;
constexpr Status PARAM_INVALID = 1343225857;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
constexpr int32_t kDataTypeSizeBitOffset = 1000;

#define WB_ENUMERATOR(name, number, ...) name = number,
enum DataType { WB_DATA_TYPES(WB_ENUMERATOR) };
enum Format { WB_FORMATS(WB_ENUMERATOR) };

inline int GetSizeByDataType(DataType type) {
#define WB_SIZE(name, number, bytes) {number, bytes},
    static const int sizes[][2] = {WB_DATA_TYPES(WB_SIZE)};
    for (const auto& row : sizes) {
        if (row[0] == type) return row[1];
    }
    return -1;
}

inline int64_t GetSizeInBytes(int64_t elements, DataType type) {
    const int size = GetSizeByDataType(type);
    if (elements < 0 || size < 0) return -1;
    return size > kDataTypeSizeBitOffset ? (elements * (size - kDataTypeSizeBitOffset) + 7) / 8 : elements * size;
}

inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }

class AscendString {
  public:
    AscendString(const char* text = "") : text_(text ? text : "") {}
    AscendString(const char* text, size_t length) : text_(text, length) {}
    const char* GetString() const { return text_.c_str(); }
    size_t GetLength() const { return text_.size(); }
    bool operator==(const AscendString& other) const { return text_ == other.text_; }
    bool operator!=(const AscendString& other) const { return text_ != other.text_; }
    bool operator<(const AscendString& other) const { return text_ < other.text_; }

  private:
    std::string text_;
};

#define WB_NAME(name, number, ...) \
    if (value == number) return #name;

struct TypeUtils {
    static std::string DataTypeToSerialString(DataType value) {
        WB_DATA_TYPES(WB_NAME)
        return "UNDEFINED";
    }
    static std::string FormatToSerialString(Format value) { return format_name(value).substr(sizeof "FORMAT"); }
    static AscendString DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
    static AscendString FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }
    static bool GetDataTypeLength(DataType type, uint32_t& length) {
        const int size = GetSizeByDataType(type);
        if (size > 0) length = size;
        return size > 0;
    }

  private:
    static std::string format_name(Format value) {
        WB_FORMATS(WB_NAME)
        return "FORMAT_RESERVED";
    }
};

inline const char* GetFormatName(Format format) {
    static std::map<Format, std::string> names;
    return names.emplace(format, TypeUtils::FormatToSerialString(format)).first->second.c_str();
}

// What the high-level calls' tiling helpers take. A context gives a gert::Shape.
class Shape {
  public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }
    graphStatus SetDim(size_t index, int64_t size) {
        if (index >= dims_.size()) return GRAPH_FAILED;
        dims_[index] = size;
        return GRAPH_SUCCESS;
    }
    int64_t GetShapeSize() const {
        int64_t elements = !dims_.empty();
        for (int64_t size : dims_) {
            if (size < 0) return UNKNOWN_DIM;
            elements *= size;
        }
        return elements;
    }

  private:
    std::vector<int64_t> dims_;
};

}  // namespace ge
