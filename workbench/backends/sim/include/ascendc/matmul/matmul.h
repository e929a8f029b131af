// REGIST_MATMUL_OBJ. Unless ASCENDC_CUBE_ONLY is defined, a cube core serves its vector cores there until they have
// all left the scope, and then returns from the kernel.
#pragma once

#include "ascendc/matmul/object.h"

namespace wbsim::matmul {

template <class Visit>
WB_INLINE void for_each_object(uint8_t, Visit) {}

// Each object may be followed by its tiling.
template <class Visit, class Object, class... Rest>
WB_INLINE void for_each_object(uint8_t number, Visit visit, Object& object, Rest&&... rest);
template <class Visit, class Object, class... Rest>
WB_INLINE void with_tiling(uint8_t number, Visit visit, Object& object, const void* tiling, Rest&&... rest) {
    visit(number, object, static_cast<const AscendC::tiling::TCubeTiling*>(tiling));
    for_each_object(number + 1, visit, rest...);
}
template <class Next = int, class...>
constexpr bool kStartsWithTiling =
    std::is_convertible_v<Next, const AscendC::tiling::TCubeTiling*> || std::is_same_v<std::decay_t<Next>, void*>;
template <class Visit, class Object, class... Rest>
WB_INLINE void for_each_object(uint8_t number, Visit visit, Object& object, Rest&&... rest) {
    if constexpr (kStartsWithTiling<Rest..., int>) {
        with_tiling(number, visit, object, rest...);
    } else {
        with_tiling(number, visit, object, nullptr, rest...);
    }
}

// Between Iterate and GetTensorC, L0C belongs to one vector core, and what the other one asks has to wait.
class Inbox {
  public:
    inline void next(Request& request, Site site) {
        if (count_ && (holder_ == kNobody || holder_ == sender_of_waiting_)) {
            __builtin_memcpy(&request, waiting_[first_], sizeof request);
            first_ = (first_ + 1) % kRing, --count_;
        } else {
            for (cube::receive_request(&request, sizeof request, site); holder_ != kNobody && request.sender != holder_;
                 cube::receive_request(&request, sizeof request, site)) {
                if (count_ == kRing) trap("over 64 Matmul requests that wait for a GetTensorC are not simulated", site);
                __builtin_memcpy(waiting_[(first_ + count_++) % kRing], &request, sizeof request);
                sender_of_waiting_ = request.sender;
            }
        }
        holder_ = request.kind == Request::kCompute ? request.sender : kNobody;
    }

  private:
    static constexpr uint8_t kNobody = 255, kRing = 64;

    unsigned char waiting_[kRing][sizeof(Request)];
    uint8_t first_ = 0, count_ = 0, holder_ = kNobody, sender_of_waiting_ = kNobody;
};

template <bool kIsCubeOnly, bool kIsDual>
class Session {
    static constexpr bool kIsServed = !kIsCubeOnly && !kIsDual;

  public:
    static constexpr bool kReturns = kOnCube ? kIsServed : kIsCubeOnly;

    template <class... Given>
    inline explicit Session(Site site, Given&&... given) : site_(site) {
        for_each_object(
            0,
            [&](uint8_t number, auto& object, const AscendC::tiling::TCubeTiling* tiling) {
                if (number == 4) report_parameter("REGIST_MATMUL_OBJ takes at most four objects", site);
                if (tiling || object.wb_is_constant) object.Init(tiling);
                if (!kReturns && !kIsCubeOnly) object.wb_pair(number);
            },
            given...);
        if constexpr (kOnCube && kIsServed) serve(given...);
    }

    inline ~Session() {
        if constexpr (!kOnCube && kIsServed) {
            Request quit{Request::kQuit, Request::kNever, 0, uint8_t(AscendC::GetSubBlockIdx()), WB_SUB_BLOCKS};
            send_request(&quit, sizeof quit, site_);
        }
    }

  private:
    template <class... Given>
    inline void serve(Given&... given) {
        const auto on = [&](int wanted, auto act) {
            for_each_object(
                0, [&](uint8_t number, auto& object, auto) { number == wanted ? act(object) : void(); }, given...);
        };
        Inbox inbox;
        Request request;
        int last = -1;
        for (int gone = 0, clients = 1; gone < clients;) {
            inbox.next(request, site_);
            if (request.kind == Request::kQuit) {
                ++gone, clients = request.senders;
                continue;
            }
            if (request.object != last) on(last, [&](auto& object) { object.End(site_); });
            on(request.object, [&](auto& object) { object.wb_worker().serve(request, request.object == last); });
            last = request.object;
        }
        on(last, [&](auto& object) { object.End(site_); });
    }

    Site site_;
};

template <class Object, class... Rest>
std::bool_constant<Object::wb_is_dual> first_is_dual(const Object&, const Rest&...);

}  // namespace wbsim::matmul

// The kernel defines ASCENDC_CUBE_ONLY after this file has been read. Undefined, it expands to its own name.
#define WB_SPELT(...) #__VA_ARGS__
#define WB_EXPANDED(...) WB_SPELT(__VA_ARGS__)
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                            \
    ::wbsim::matmul::Session<WB_EXPANDED(ASCENDC_CUBE_ONLY)[0] != 'A',                     \
                             decltype(::wbsim::matmul::first_is_dual(__VA_ARGS__))::value> \
        wb_session(::wbsim::Site(__FILE__, __LINE__), __VA_ARGS__);                        \
    if constexpr (decltype(wb_session)::kReturns) return
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
