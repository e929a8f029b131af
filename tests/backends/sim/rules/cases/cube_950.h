// Where the 950's cube differs from A2's. The entry is `__cube__`.
#include "cube_bench.h"

CASE(no_path_from_l1_to_gm) {           // chip = "950PR"
    if (faulty) DataCopy(work, l1, 8);  // <- unsupported_on_chip
}

CASE(no_path_from_gm_to_l0) {                   // chip = "950PR"
    LoadData(faulty ? a : l1, x, Fractals(1));  // <- unsupported_on_chip
}

CASE(no_fill_of_l0) {                       // chip = "950PR"
    Fill(faulty ? a : l1, {1, 1, 0, 1.f});  // <- unsupported_on_chip
}

CASE(no_boundary_in_l1) {                   // chip = "950PR"
    if (faulty) SetLoadDataBoundary(1024);  // <- unsupported_on_chip
}

CASE(no_product_of_int4) {  // chip = "950PR"
    const auto left = a.ReinterpretCast<int4b_t>(), right = b.ReinterpretCast<int4b_t>();
    if (faulty) Mmad(c.ReinterpretCast<int32_t>(), left, right, One());  // <- unsupported_on_chip
}

CASE(floats_are_transposed_in_pairs) {                                            // chip = "950PR"
    LoadData(b, l1, LoadData2DParamsV2(0, 0, 1, faulty ? 1 : 2, 1, 1, true, 0));  // <- cube_transpose b2
}

CASE(load_in_3d_is_refused) {                   // chip = "950PR"
    if (faulty) LoadData(a, l1, Image(16, 8));  // <- unsupported_call
}

CASE(fixpipe_to_ub_is_refused) {  // chip = "950PR"
    const LoadData2DParamsV2 one(0, 0, 1, 1, 1, 1, false, 0);
    LoadData(a, l1, one), LoadData(b, l1, one);
    Order<HardEvent::MTE1_M>();
    Multiply();
    const FixpipeParamsC310<> params(16, 16, 16, 16);
    faulty ? Fixpipe(u, c, params) : Fixpipe(work, c, params);  // <- unsupported_call
}
