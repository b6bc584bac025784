//! Valid input for each reader to start from.

pub const DIFFS: [&str; 2] = [
    r#"garden 1.0__py3-none-any.whl → 1.1__py3-none-any.whl

garden/bed.py

@@ -10,2 +10,3 @@ class Bed:
         >>> import garden as gd
-        >>> gd.configure(depth=2, soil="clay")
+        >>> gd.configure(depth=2)
+        >>> gd.set_soil("clay")
@@ -50,2 +51,3 @@ class Row:
-def dig(bed, wet=False, depth=1):
+@deprecated("1.1", "garden.turn")
+def dig(bed, *, depth: int = 1):
-    return garden.tools.spade(bed)
+    return garden.spade(bed)
@@ -70,3 +72,2 @@ class Pump:
                  rate=1,
-                 mode="drip",
                  hose=None,
"#,
    r#"diff --git a/garden/__init__.py b/garden/__init__.py
--- a/garden/__init__.py
+++ b/garden/__init__.py
@@ -1,3 +1,3 @@
-from .pond import (fill, drain as empty)
+from .lake import fill
-__all__ = ["fill", "empty"]
+__all__ = ["fill"]
 version = 1
diff --git "a/garden/\346\261\240.py" b/garden/lake.py
rename from "garden/\346\261\240.py"
rename to garden/lake.py
diff --git a/garden/pond.py b/garden/pond.py
deleted file mode 100644
--- a/garden/pond.py
+++ /dev/null
@@ -1,3 +0,0 @@
-class Pond(Base):
-    def __init__(self, depth=(1, 2)):
-        warnings.warn("'Pond' is deprecated, use 'Lake' instead")
\ No newline at end of file
"#,
];

pub const LIST: &str = "# ours\n../one from=2.4\n\"two words\"  # note\nhttps://me:word@example.com:8/a/b.git/\n\
                        git@example.com:a/b.git\nfile:///srv/模型\nC:\\code\\con\n~/x\nssh://[::1]/c\n";

pub const NOTEBOOK: &str = r##"{"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}, "cells": [
{"cell_type": "code", "source": ["!pip install \\\n", " mindspore==2.4\n", "import mindspore as ms\n", "x = %pwd\n", "ms?"]},
{"cell_type": "markdown", "source": "# \u8bbe"},
{"cell_type": "code", "source": "%%time\nms.set_context(mode=0,\n  device_target=\"CPU\")\n%time y = ms.ops.pack([x])"},
{"cell_type": "code", "metadata": {}, "source": ["%%bash\n", "ls"]}]}
"##;

pub const PINS: [(&str, &str); 7] = [
    (
        "requirements.txt",
        "numpy\nmindspore[all] >= 2.0, <2.5 ; os_name == 'nt'  # 设备\nmindspore==2.4.* \\\n --hash=a:b\n",
    ),
    ("setup.cfg", "[options]\ninstall_requires =\n    mindspore~=2.3.1\n    numpy\n"),
    ("setup.py", "setup(install_requires=['mindspore==2.2.0rc1', \"numpy\"], extras_require={'a': ['mindspore<2']})\n"),
    ("environment.yml", "dependencies:\n  - mindspore::mindspore=2.3=py39\n  - pip:\n    - \"mindspore>=2.1\"\n"),
    (
        "pyproject.toml",
        "[project]\ndependencies = ['mindspore==2.4.0']\n[tool.poetry.dependencies]\nmindspore = { version = \"^2.3\" }\n",
    ),
    ("uv.lock", "[[package]]\nname = \"mindspore\"\nversion = \"2.4.0\"\n"),
    ("Pipfile.lock", "{\"default\": {\"mindspore\": {\n\"version\": \"==2.4.0\"}}}\n"),
];

pub const IGNORES: &str = "# msmigrate: ignore-file[device-id]\nimport mindspore as ms\n\
                           ms.set_context(mode=0,  # msmigrate: ignore[deterministic, max-call-depth] why\n    \
                           deterministic='ON', device_target='CPU')\nms.ops.pack([x])  # noqa # msmigrate: ignore\n";
