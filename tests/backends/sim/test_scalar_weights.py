import re

import pytest

from workbench.build.scalar_weights import count_blocks

X86 = """\
_ZN5wbsim13half_to_floatEt:
\tcall\t__sanitizer_cov_trace_pc@PLT
\tsall\t$16, %ebp
\t.size\t_ZN5wbsim13half_to_floatEt, .-_ZN5wbsim13half_to_floatEt
f:
\tcall\t__sanitizer_cov_trace_pc@PLT
\tsubq\t$8, %rsp
\tmovl\t%edi, %eax
\tleaq\t.LC2(%rip), %rsi
\tcmpl\t%ebp, 8(%rsp)
\txorl\t%edx, %edx
\tshlq\t$32, %rax
\torq\t%rax, %rdi
\tjne\t.L2
\tmulss\t.LC0(%rip), %xmm0
\tcall\t__sanitizer_cov_trace_pc@PLT
\tcall\t_ZN5wbsim10widen_halfEt
\tidivl\t%ecx
\tret
\t.size\tf, .-f
"""
ARM = """\
_ZN5wbsim13half_to_floatEt:
\tbl\t__sanitizer_cov_trace_pc
\tlsl\tw1, w1, 16
\t.size\t_ZN5wbsim13half_to_floatEt, .-_ZN5wbsim13half_to_floatEt
f:
\tbl\t__sanitizer_cov_trace_pc
\tsub\tsp, sp, 16
\tldr\tw0, [x1]
\tcmp\tw0, 3
\torr\tx0, x8, x9, lsl #32
\tb.ne\t.L2
\tbl\t__sanitizer_cov_trace_pc
\tfmul\ts0, s0, s1
\tbl\t_ZN5wbsim10widen_halfEt
\tsdiv\tw0, w0, w1
\tret
\t.size\tf, .-f
"""


@pytest.mark.parametrize(("machine", "assembly"), [("x86_64", X86), ("aarch64", ARM)], ids=["x86_64", "aarch64"])
def test_each_block_counts_the_work_that_the_device_would_do(machine, assembly):
    counted = count_blocks(assembly, machine)
    assert "sanitizer" not in counted
    assert re.findall(r"(?:addq \$|add x17, x17, )(\d+)", counted) == ["2", "24"]
