"""Prints how each test of a JUnit file ended. Usage: verdicts.py FILE"""

import sys
from xml.etree import ElementTree

for case in ElementTree.parse(sys.argv[1]).iter("testcase"):
    print(case.get("name"), *(part.tag for part in case if not part.tag.startswith("system-")))
