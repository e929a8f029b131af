"""Operator projects: a folder with op_host/ and op_kernel/, whose own host code does the tiling."""

from workbench.hosts.project.call import TensorSpec
from workbench.hosts.project.constants import ProjectConstant
from workbench.hosts.project.definition import Attribute, Definition, Port
from workbench.hosts.project.failures import BuildFailed, NotForChip
from workbench.hosts.project.project import Project, Tiled

__all__ = [
    "Attribute",
    "BuildFailed",
    "Definition",
    "NotForChip",
    "Port",
    "Project",
    "ProjectConstant",
    "TensorSpec",
    "Tiled",
]
