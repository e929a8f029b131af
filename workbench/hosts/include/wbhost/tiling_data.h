// Tiling structs with setters. The layout is CANN's (metadef, tilingdata_base.h): a field is aligned to its own size,
// and a struct, whether inside another or not, starts and ends on 8 bytes.
#pragma once

#include "wbhost/standard.h"

namespace optiling {
class TilingDef;
}

namespace wbhost {

struct TilingField {
    const char* name;
    char kind;  // NumPy's: b, i, u or f. V is another struct.
    size_t element_bytes;
    size_t count;  // 0 for a field that is no array
    size_t offset;
    ptrdiff_t inner;  // where the other struct's object lies, from this one's, so that copies need no care
};

template <class T>
constexpr char kKind = std::is_same_v<T, bool>       ? 'b'
                       : std::is_floating_point_v<T> ? 'f'
                       : std::is_signed_v<T>         ? 'i'
                                                     : 'u';

using MakeTiling = optiling::TilingDef* (*)();
// `user` is an operator, an operator and a key as in Add_2, or the name of a library's struct and then OpApi.
bool register_tiling(const char* user, MakeTiling make);

}  // namespace wbhost

namespace optiling {

class TilingDef {
  public:
    size_t GetDataSize() const { return own_->size(); }
    const char* GetTilingClassName() const { return name_; }
    void SaveToBuffer(void* buffer, size_t capacity) const;
    // From here on, the setters write straight to `buffer`.
    void SetDataPtr(void* buffer);

    const std::vector<wbhost::TilingField>& wb_fields() const { return fields_; }
    TilingDef& wb_inner(const wbhost::TilingField& field) const {
        return *reinterpret_cast<TilingDef*>(reinterpret_cast<intptr_t>(this) + field.inner);
    }

  protected:
    size_t wb_add(const char* name, char kind, size_t element_bytes, size_t count);
    size_t wb_add(const char* name, const TilingDef& inner);
    void wb_finish(const char* name, void* buffer);
    uint8_t* wb_bytes() { return outside_ ? outside_ : own_->data(); }

  private:
    const char* name_ = "";
    std::vector<wbhost::TilingField> fields_;
    // As in CANN, a copy sets the bytes of its original. Operators that borrow Transpose's tiling count on that.
    std::shared_ptr<std::vector<uint8_t>> own_ = std::make_shared<std::vector<uint8_t>>();
    uint8_t* outside_ = nullptr;
};

}  // namespace optiling

// clang-format off
#define BEGIN_TILING_DATA_DEF(Struct)                                 \
    class Struct : public ::optiling::TilingDef {                     \
    public:                                                           \
        Struct() { wb_finish(#Struct, nullptr); }                     \
        explicit Struct(void* buffer) { wb_finish(#Struct, buffer); }

#define TILING_DATA_FIELD_DEF(Type, name)                                          \
        void set_##name(Type wb_value) {                                           \
            wb_##name##_value = wb_value;                                          \
            std::memcpy(wb_bytes() + wb_##name##_offset, &wb_value, sizeof(Type)); \
        }                                                                          \
        Type get_##name() const { return wb_##name##_value; }                      \
        Type wb_##name##_value = {};                                               \
        size_t wb_##name##_offset = wb_add(#name, ::wbhost::kKind<Type>, sizeof(Type), 0);

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                      \
        void set_##name(const Type* values) { std::memmove(get_##name(), values, (count) * sizeof(Type)); } \
        Type* get_##name() { return reinterpret_cast<Type*>(wb_bytes() + wb_##name##_offset); }           \
        size_t wb_##name##_offset = wb_add(#name, ::wbhost::kKind<Type>, sizeof(Type), count);

#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) \
        Struct name;                               \
        size_t wb_##name##_offset = wb_add(#name, name);

#define END_TILING_DATA_DEF };
// clang-format on

#define REGISTER_TILING_DATA_CLASS(user, Struct)                      \
    [[maybe_unused]] static const bool wb_registered_##user##Struct = \
        ::wbhost::register_tiling(#user, []() -> ::optiling::TilingDef* { return new Struct; });
