# Writes NOTICES: the terms of others' code that is built into the lapse command.

set(notices [[
The lapse library holds no code but its own. The lapse command also holds the following.

== libiberty, to demangle names and read a compiler's response files

Copyright (C) Free Software Foundation, Inc. It is linked statically, and is under the GNU Lesser
General Public License, version 2.1 or later. Its C++ demangler is under the GNU General Public
License, version 2 or later, with a permission to link it into any program. Its source is part of
GCC, at https://gcc.gnu.org. Debian has both licences in /usr/share/common-licenses.

== libc++abi, to demangle the names that libiberty cannot

Part of the LLVM Project, at https://llvm.org. It is linked statically, and is under the Apache
License, version 2.0, with LLVM Exceptions: https://llvm.org/LICENSE.txt. Debian has the Apache
License in /usr/share/common-licenses.
]])
# They are there only if the web view is built.
foreach(package preact uplot)
    set(licence ${PROJECT_BINARY_DIR}/web/node_modules/${package}/LICENSE)
    if(EXISTS ${licence})
        file(READ ${licence} terms)
        string(APPEND notices "\n== ${package}, in the web view\n\n${terms}")
    endif()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/NOTICES "${notices}")
