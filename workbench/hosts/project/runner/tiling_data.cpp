// The bytes of tiling structs, their description, and template tiling keys.
#include "runner.h"
#include "wbhost/system_log.h"
#include "wbhost/template_key.h"

namespace {

constexpr size_t kStructAlignment = 8;

size_t aligned(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

std::map<std::string, wbhost::MakeTiling>& registry() {
    static std::map<std::string, wbhost::MakeTiling> structs;
    return structs;
}

std::string describe(const optiling::TilingDef& tiling) {
    namespace json = wbhost::json;
    std::vector<std::string> fields;
    for (const wbhost::TilingField& field : tiling.wb_fields()) {
        const std::string type = field.kind == 'V' ? describe(tiling.wb_inner(field))
                                                   : json::of(field.kind + std::to_string(field.element_bytes));
        fields.push_back(json::array({json::of(field.name), type, json::of(field.offset), json::of(field.count)}));
    }
    return json::of(json::Object{{"name", json::of(tiling.GetTilingClassName())},
                                 {"size_bytes", json::of(tiling.GetDataSize())},
                                 {"fields", json::array(fields)}});
}

// The position of a value among those that a UINT declares: a list, or a count of ranges, the ranges, and a list.
int64_t position_of(uint64_t value, const std::vector<uint64_t>& declared) {
    const bool has_ranges = declared.at(0) != ASCENDC_TPL_UI_LIST;
    const size_t list_start = has_ranges ? 2 + 2 * declared.at(1) : 1;
    int64_t before = 0;
    for (size_t index = 2; index < list_start; index += 2) {
        const uint64_t low = declared.at(index), high = declared.at(index + 1);
        if (low <= value && value <= high) return before + value - low;
        before += high - low + 1;
    }
    const auto list = declared.begin() + list_start, found = std::find(list, declared.end(), value);
    return found == declared.end() ? -1 : before + (found - list);
}

}  // namespace

namespace optiling {

size_t TilingDef::wb_add(const char* name, char kind, size_t element_bytes, size_t count) {
    const size_t offset = aligned(own_->size(), element_bytes);
    fields_.push_back({name, kind, element_bytes, count, offset, 0});
    own_->resize(offset + element_bytes * std::max<size_t>(count, 1));
    return offset;
}

size_t TilingDef::wb_add(const char* name, const TilingDef& inner) {
    const size_t offset = aligned(own_->size(), kStructAlignment);
    const ptrdiff_t distance = reinterpret_cast<intptr_t>(&inner) - reinterpret_cast<intptr_t>(this);
    fields_.push_back({name, 'V', inner.GetDataSize(), 0, offset, distance});
    own_->resize(offset + inner.GetDataSize());
    return offset;
}

void TilingDef::wb_finish(const char* name, void* buffer) {
    name_ = name;
    own_->resize(aligned(own_->size(), kStructAlignment));
    if (buffer) SetDataPtr(buffer);
}

void TilingDef::SetDataPtr(void* buffer) {
    outside_ = static_cast<uint8_t*>(buffer);
    for (const wbhost::TilingField& field : fields_) {
        if (field.kind == 'V') wb_inner(field).SetDataPtr(outside_ + field.offset);
    }
}

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
    if (outside_) return;
    if (capacity < own_->size()) {
        return wbhost::print_error(nullptr, 0, "%s takes %zu B, and its buffer has %zu B.", name_, own_->size(),
                                   capacity);
    }
    std::copy(own_->begin(), own_->end(), static_cast<uint8_t*>(buffer));
    for (const wbhost::TilingField& field : fields_) {
        if (field.kind == 'V')
            wb_inner(field).SaveToBuffer(static_cast<uint8_t*>(buffer) + field.offset, capacity - field.offset);
    }
}

}  // namespace optiling

namespace wbhost {

bool register_tiling(const char* user, MakeTiling make) { return registry().emplace(user, make).second; }

std::string describe_tiling_structs() {
    step = "A tiling struct's constructor";
    json::Object structs;
    for (const auto& [user, make] : registry()) structs[user] = describe(*make());
    return json::of(structs);
}

uint64_t template_key(const std::vector<KeyParameter>& parameters, const std::vector<uint64_t>& arguments) {
    uint64_t key = 0;
    for (size_t index = 0, shift = 0; index < std::min(parameters.size(), arguments.size()); ++index) {
        const KeyParameter& parameter = parameters[index];
        const int64_t code =
            parameter.declared.empty() ? arguments[index] : position_of(arguments[index], parameter.declared);
        if (code < 0 || shift + parameter.bits > 64) {
            print_error(nullptr, 0, "ASCENDC_TPL_ARGS_DECL has no code for %s = %lu.", parameter.name,
                        arguments[index]);
            return INVALID_TILING_KEY;
        }
        key |= uint64_t(code) << shift;
        shift += parameter.bits;
    }
    return key;
}

}  // namespace wbhost
