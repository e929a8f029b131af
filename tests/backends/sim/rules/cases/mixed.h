// The rules between cube and vector cores. The entry is `__mix__(1, 2)`.
#include "cube_bench.h"

CASE(vector_reads_before_the_flag) {
    if ASCEND_IS_AIC {
        Multiply();
        Fixpipe(work, c, Out());  // <- other
        CrossCoreSetFlag<2, PIPE_FIX>(0);
    } else {
        if (!faulty) CrossCoreWaitFlag(0);
        DataCopy(u, work[128 * block], 128);  // <- core_race work
    }
}

CASE(flag_on_the_wrong_pipe) {
    if ASCEND_IS_AIC {
        Multiply();
        Fixpipe(work, c, Out());  // <- other
        faulty ? CrossCoreSetFlag<2, PIPE_M>(0) : CrossCoreSetFlag<2, PIPE_FIX>(0);
    } else {
        CrossCoreWaitFlag(0);
        DataCopy(u, work[128 * block], 128);  // <- core_race work
    }
}

CASE(slot_reused_before_it_is_returned) {
    if ASCEND_IS_AIC {
        Multiply();
        if (!faulty) CrossCoreWaitFlag(1);
        Fixpipe(zeros, c, Out());  // <- core_race zeros
    } else {
        DataCopy(u, zeros[128 * block], 128);  // <- other
        CrossCoreSetFlag<2, PIPE_MTE2>(1);
    }
}

CASE(cube_waits_for_both_vector_cores) {
    if ASCEND_IS_AIC {
        CrossCoreWaitFlag(1);  // <- barrier_deadlock
    } else if (!faulty || GetSubBlockIdx() == 0) {
        CrossCoreSetFlag<2, PIPE_MTE3>(1);
    }
}

CASE(mode_one_joins_only_a_block) {  // blocks = 2
    if ASCEND_IS_AIV {
        Duplicate(u, 1.f, 8);
        Order<HardEvent::V_MTE3>();
        if (block == 0) DataCopy(work, u, 8);  // <- other
        faulty ? CrossCoreSetFlag<1, PIPE_MTE3>(2) : CrossCoreSetFlag<0, PIPE_MTE3>(2);
        CrossCoreWaitFlag(2);
        if (block == 1 || block == 2) DataCopy(u[8], work, 8);  // <- core_race work
    }
}

CASE(flags_pass_on_what_they_have_learnt) {  // blocks = 2
    if ASCEND_IS_AIC {
        Multiply();
        if (block == 0) Fixpipe(work, c, Out());  // <- other
        CrossCoreSetFlag<0, PIPE_FIX>(4);
        if (!faulty) CrossCoreWaitFlag(4);
        CrossCoreSetFlag<2, PIPE_FIX>(5);
    } else {
        CrossCoreWaitFlag(5);
        if (block == 3) DataCopy(u, work, 8);  // <- core_race work
    }
}

CASE(sync_all_leaves_the_cube_out) {  // blocks = 2
    if ASCEND_IS_AIC {
        Multiply();
        if (block == 1) Fixpipe(work, c, Out());  // <- other
    }
    faulty ? SyncAll() : SyncAll<false>();
    if (block == 0) DataCopy(u, work, 8);  // <- core_race work
}

CASE(sync_all_that_the_cube_skips) {
    if (!faulty || g_coreType == AIV) SyncAll<false>();  // <- barrier_deadlock
}

CASE(flag_id_wraps) {
    if ASCEND_IS_AIC {
        CrossCoreSetFlag<2, PIPE_FIX>(faulty ? 16 : 0);  // <- parameter_wraps
    } else {
        CrossCoreWaitFlag(0);
    }
}

CASE(setter_runs_too_far_ahead) {
    const int sets = faulty ? 16 : 15;
    if ASCEND_IS_AIC {
        for (int i = 0; i < sets; ++i) CrossCoreSetFlag<2, PIPE_FIX>(0);
        CrossCoreSetFlag<2, PIPE_FIX>(1);
    } else {
        CrossCoreWaitFlag(1);
        for (int i = 0; i < sets; ++i) CrossCoreWaitFlag(0);  // <- flag_overflow
    }
}

CASE(flag_from_a_pipe_of_the_other_core) {
    if ASCEND_IS_AIV {
        faulty ? CrossCoreSetFlag<2, PIPE_FIX>(0) : CrossCoreSetFlag<2, PIPE_MTE3>(0);  // <- wrong_core
    }
}

CASE(flag_from_the_scalar_pipe) {
    if ASCEND_IS_AIV {
        faulty ? CrossCoreSetFlag<2, PIPE_S>(0) : CrossCoreSetFlag<2, PIPE_MTE3>(0);  // <- parameter_range
    }
}

CASE(mode_of_the_950) {
    if ASCEND_IS_AIV {
        faulty ? CrossCoreSetFlag<4, PIPE_MTE3>(0) : CrossCoreSetFlag<2, PIPE_MTE3>(0);  // <- parameter_range
    }
}

CASE(a_flag_covers_the_waiters_own_pipe) {
    if ASCEND_IS_AIV {
        Duplicate(u, 1.f, 8);
        Order<HardEvent::V_MTE3>();
        DataCopy(work[8 * block], u, 8);  // <- other
        faulty ? CrossCoreSetFlag<1, PIPE_V>(2) : CrossCoreSetFlag<1, PIPE_MTE3>(2);
        CrossCoreWaitFlag(2);
        DataCopy(u[8], work[8 * block], 8);  // <- pipe_race work
    }
}

CASE(a_workspace_joins_the_vector_cores) {
    if ASCEND_IS_AIV {
        Duplicate(u, 1.f, 8);
        Order<HardEvent::V_MTE3>();
        if (block == 0) DataCopy(work, u, 8);  // <- other
    }
    if (!faulty) SyncAll<false>(zeros.ReinterpretCast<int32_t>(), u[64].ReinterpretCast<int32_t>());
    if (g_coreType == AIV && block == 1) DataCopy(u[8], work, 8);  // <- core_race work
}
