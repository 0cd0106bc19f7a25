#version 450
// Reads a corner, its instance and the camera. Writes the corner's clip position.

layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 axes;
layout(location = 2) in vec2 origin;
layout(location = 3) in vec4 camera;  // The view's centre, then its scale along x and y.

void main() {
  gl_Position = vec4((axes.xy * corner.x + axes.zw * corner.y + (origin - camera.xy)) * camera.zw, 0, 1);
}
