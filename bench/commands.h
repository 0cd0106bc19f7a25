#pragma once

#include "server/base/command.h"

namespace diecast {

Command shape_command();
Command convert_command();
Command copies_command();
Command edit_command();
Command triangles_command();
Command neighbours_command();
Command hiding_command();
Command marker_browsing_command();
Command comments_command();
Command socket_command();
Command survey_command();
Command room_command();
Command library_command();
Command listing_command();
Command storage_command();
Command trace_samples_command();

}  // namespace diecast
