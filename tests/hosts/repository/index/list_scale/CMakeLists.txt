set(SUPPORT_COMPUTE_UNIT "ascend910b" "ascend950")
set(SUPPORT_TILING_DIR "arch22" "arch35")
add_modules_sources(OPTYPE list_scale COMPUTE_UNIT ${SUPPORT_COMPUTE_UNIT} TILING_DIR ${SUPPORT_TILING_DIR}
    DEPENDENCIES scale_utils)
add_kernel_sources(KERNEL_SRC arch22/scale_each.cpp COMPUTE_UNITS ascend910b AUTO_SYNC false OPTIONS -DBIAS_SIGN=-1)
add_kernel_sources(KERNEL_SRC arch35/absent.cpp COMPUTE_UNITS ascend950 OPTIONS -DBIAS_SIGN=1)
