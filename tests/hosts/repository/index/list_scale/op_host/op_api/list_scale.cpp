#error The aclnn layer has no part in tiling.
