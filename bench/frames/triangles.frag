#version 450
// Reads the batch's colour and writes it.

layout(push_constant) uniform Batch {
  vec4 rgba;
};
layout(location = 0) out vec4 color;

void main() {
  color = rgba;
}
