// What survey.comp hands to trace.comp for one packet and one slab. When any of it is full, the verdict is kTooMuch.

const uint kSurveyStack = 40u;
const uint kSurveyRows = (kSurveyBytes - 64u - 48u * kSurveyStack) / 80u * 4u;
const uint kExtraRows = 4u;

// clang-format off
layout(buffer_reference, std430, buffer_reference_align = 16) SURVEY_ACCESS buffer Survey {
  uint verdict;
  float slack;
  uint ends[kMostInputs + 1u];  // Of each input's items, after a zero.
  uint given_up;                // In a packet's first survey: whether it is left to rays.comp.
  uvec4 rows[kSurveyRows];      // The items' boxes from the start, and their extras from the end.
  uint numbers[kSurveyRows];    // For each item, the first row of its extra, or kPlain.
  Affine affines[kSurveyStack];  // Beside the walk's stack.
};
// clang-format on

Survey survey_of(uint packet_in_pass, uint slab) {
  return Survey(list_address((packet_in_pass * rays.slab_count + slab) * kSurveyBytes));
}
