site_name: Ascend Workbench
strict: true
use_directory_urls: false  # The pages then also open as files, with no server.
theme:
  name: readthedocs
  highlightjs: false  # It would be loaded from the network.
extra_css: [style.css]
markdown_extensions:
  - toc:
      slugify: !!python/name:markdown.extensions.toc.slugify_unicode  # Chinese headings keep their anchors.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Contents: index.md
  - Start: [quick-start.md, notebooks.md, glossary.md]
  - Bring your code: [own-operator.md, programs.md, own-kernel.md, kernels.md]
  - Find faults and slow code: [findings.md, explain.md, every-commit.md]
  - Tune: [spaces.md, tuning.md, search.md, cluster.md]
  - Use the result: [fidelity.md, cube-fidelity.md, 950-fidelity.md, npu.md, export.md]
  - Learn from examples: [operators.md, graph-softmax.md, spmm.md, ops.md, vendor-example.md, production.md]
  - What is supported:
      [chips.md, source-files.md, projects.md, calls.md, high-level-calls.md, cube.md, matmul.md, 950.md, simt.md]
  - Reference: [cli.md, api.md, simulator.md, timing.md, architecture.md, development.md]
  - 中文: [quick-start.zh-CN.md, own-operator.zh-CN.md, findings.zh-CN.md]
