from workbench.ops.operands import Csr, Dense, OperandError

__all__ = ["Csr", "Dense", "OperandError"]
