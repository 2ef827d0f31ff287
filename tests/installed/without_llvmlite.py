"""Run the script that is the first argument, hiding this Python's own llvmlite, which would stand in for the zip's."""

import pkgutil
import runpy
import sys
import sysconfig

finder = pkgutil.get_importer(sysconfig.get_path("purelib"))
find_spec = finder.find_spec
finder.find_spec = lambda name, target=None: None if name == "llvmlite" else find_spec(name, target)
runpy.run_path(sys.argv[1], run_name="__main__")
