# cmake -DOUT=FOLDER -DCHARTS=FILE -DCHARTS_LICENCE=FILE -P embed.cmake
# Joins the files of this folder into OUT/page.html, and that and the chart library into
# OUT/page_text.cc.
cmake_minimum_required(VERSION 3.25)

function(join pattern result)
  file(GLOB files ${CMAKE_CURRENT_LIST_DIR}/${pattern})
  # main.js starts the page, so it comes last.
  if(${CMAKE_CURRENT_LIST_DIR}/main.js IN_LIST files)
    list(REMOVE_ITEM files ${CMAKE_CURRENT_LIST_DIR}/main.js)
    list(APPEND files ${CMAKE_CURRENT_LIST_DIR}/main.js)
  endif()
  set(all "")
  foreach(file ${files})
    file(READ ${file} text)
    string(APPEND all "\n${text}")
  endforeach()
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

function(define name text)
  string(LENGTH "${text}" size)
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  file(APPEND ${OUT}/page_text.cc "const std::string_view ${name}(\"${escaped}\", ${size});\n")
endfunction()

join(*.css style)
join(*.js script)
# The modules become one, so no two of them may declare the same name.
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(REPLACE "<!-- style -->" "<style>${style}</style>" page "${page}")
string(REPLACE "<!-- script -->" "<script type=\"module\">${script}</script>" page "${page}")
file(WRITE ${OUT}/page.html "${page}")

if(NOT EXISTS ${CHARTS})
  message(FATAL_ERROR "report.html needs dygraphs 2: install Debian's libjs-dygraphs, or set \
HOTFIRE_DYGRAPHS to its dygraph.min.js.")
endif()
file(READ ${CHARTS} charts)
# The library opens with a short notice of its own. Some images leave out the full one.
if(EXISTS ${CHARTS_LICENCE})
  file(READ ${CHARTS_LICENCE} licence)
endif()
string(REGEX REPLACE "//# sourceMappingURL=.*" "" charts "${charts}")

file(WRITE ${OUT}/page_text.cc "#include \"hotfire/reports/page.h\"\nnamespace hotfire::reports {\n")
define(kPageTemplate "${page}")
define(kChartLibrary "<!--\n${licence}-->\n<script>${charts}</script>\n")
file(APPEND ${OUT}/page_text.cc "}\n")
