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
WB_INLINE void with_tiling(uint8_t number, Visit visit, Object& object, const AscendC::tiling::TCubeTiling* tiling,
                           Rest&&... rest) {
    visit(number, object, tiling);
    for_each_object(number + 1, visit, rest...);
}
template <class Next = int, class...>
constexpr bool kStartsWithTiling = std::is_pointer_v<std::decay_t<Next>>;
template <class Visit, class Object, class... Rest>
WB_INLINE void for_each_object(uint8_t number, Visit visit, Object& object, Rest&&... rest) {
    if constexpr (kStartsWithTiling<Rest..., int>) {
        with_tiling(number, visit, object, rest...);
    } else {
        with_tiling(number, visit, object, nullptr, rest...);
    }
}

template <bool kIsCubeOnly>
class Session {
    static constexpr bool kIsCube = AscendC::g_coreType == AscendC::AIC;

  public:
    static constexpr bool kReturns = kIsCubeOnly != kIsCube;

    template <class... Given>
    inline explicit Session(Site site, Given&&... given) : site_(site) {
        for_each_object(
            0,
            [&](uint8_t number, auto& object, const AscendC::tiling::TCubeTiling* tiling) {
                if (number == 4) report_parameter("REGIST_MATMUL_OBJ takes at most four objects", site);
                if (tiling) object.Init(tiling);
                if (!kIsCube && !kIsCubeOnly) object.wb_become_client(number);
            },
            given...);
        if constexpr (kIsCube && !kIsCubeOnly) serve(given...);
    }

    inline ~Session() {
        if constexpr (!kIsCube && !kIsCubeOnly) {
            Request quit{Request::kQuit, 0, WB_SUB_BLOCKS};
            send_request(&quit, sizeof quit, site_);
        }
    }

  private:
    template <class... Given>
    inline void serve(Given&... given) {
        const auto on = [&](uint8_t wanted, auto act) {
            for_each_object(
                0, [&](uint8_t number, auto& object, auto) { number == wanted ? act(object) : void(); }, given...);
        };
        Request request;
        uint8_t last = Request::kQuit;
        for (int gone = 0, clients = 1; gone < clients;) {
            cube::receive_request(&request, sizeof request, site_);
            if (request.object == Request::kQuit) {
                ++gone, clients = request.senders;
                continue;
            }
            if (request.object != last) on(last, [&](auto& object) { object.End(site_); });
            on(request.object, [&](auto& object) { object.wb_serve(request, request.object == last); });
            last = request.object;
        }
        on(last, [&](auto& object) { object.End(site_); });
    }

    Site site_;
};

}  // namespace wbsim::matmul

// The kernel defines ASCENDC_CUBE_ONLY after this file has been read. Undefined, it expands to its own name.
#define WB_SPELT(...) #__VA_ARGS__
#define WB_EXPANDED(...) WB_SPELT(__VA_ARGS__)
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                                                      \
    ::wbsim::matmul::Session<WB_EXPANDED(ASCENDC_CUBE_ONLY)[0] != 'A'> wb_session(::wbsim::Site(__FILE__, __LINE__), \
                                                                                  __VA_ARGS__);                      \
    if constexpr (decltype(wb_session)::kReturns) return
