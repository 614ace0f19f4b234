// What an observed history takes from the simulated cluster itself: its settings and its faults.
#pragma once

#include "hotfire/scenarios/observe/notebook.h"

namespace hotfire::scenarios {

void NoteSettings(Notebook& notebook);
// Appends them out of order. They have no line, and so come first among events of their time.
void NoteFaults(Notebook& notebook);

}  // namespace hotfire::scenarios
