import type { Camera, Point, Size } from "../view/camera";
import { inSight, type Compositor, type DecodedImage, type Picture } from "./compositor";
import { MAX_VERTICES } from "./warp";

const VERTEX_SHADER = `#version 300 es
uniform vec2 corners[${MAX_VERTICES}];  // In clip space.
uniform vec3 sources[${MAX_VERTICES}];  // Their homogeneous texture coordinates.
out vec3 source;
void main() {
  source = sources[gl_VertexID];
  gl_Position = vec4(corners[gl_VertexID], 0, 1);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D image;
in vec3 source;
out vec4 color;
void main() { color = vec4(textureProj(image, source).rgb, 1); }`;

type Pictures = readonly Picture<WebGLTexture>[];

/** Chromium does not always count its own emulator as a caveat. */
function isEmulated(gl: WebGL2RenderingContext): boolean {
  const names = gl.getExtension("WEBGL_debug_renderer_info");
  return names !== null && String(gl.getParameter(names.UNMASKED_RENDERER_WEBGL)).includes("SwiftShader");
}

/**
 * Draws on the GPU. A wrap-around frame is a repeating texture, so the filter meets each pixel's true
 * neighbours wherever the frame's edge falls.
 */
export class GlCompositor implements Compositor<WebGLTexture> {
  private sources: WebGLUniformLocation | null = null;
  private corners: WebGLUniformLocation | null = null;

  /** Returns nothing where the browser has no WebGL 2 on a GPU. `onRestored` is told when all textures have been lost. */
  static create(onRestored: () => void): GlCompositor | undefined {
    const canvas = document.createElement("canvas");
    const gl = canvas.getContext("webgl2", {
      alpha: false,
      antialias: false,
      depth: false,
      failIfMajorPerformanceCaveat: true,
    });
    if (!gl) return undefined;
    if (isEmulated(gl)) {
      gl.getExtension("WEBGL_lose_context")?.loseContext();
      return undefined;
    }
    const compositor = new GlCompositor(canvas, gl);
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault()); // Asks to have it back.
    canvas.addEventListener("webglcontextrestored", () => {
      compositor.prepare();
      onRestored();
    });
    return compositor;
  }

  private constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly gl: WebGL2RenderingContext,
  ) {
    this.prepare();
  }

  get lost(): boolean {
    return this.gl.isContextLost();
  }

  createTexture(): WebGLTexture {
    return this.gl.createTexture();
  }

  deleteTexture(texture: WebGLTexture): void {
    this.gl.deleteTexture(texture);
  }

  upload(texture: WebGLTexture, image: DecodedImage): void {
    const { gl } = this;
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
  }

  allocate(texture: WebGLTexture, { width, height }: Size): void {
    const { gl } = this;
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, null);
  }

  patch(texture: WebGLTexture, at: Point, image: DecodedImage): void {
    const { gl } = this;
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, at.x, at.y, gl.RGBA, gl.UNSIGNED_BYTE, image);
  }

  draw(pictures: Pictures, camera: Camera, size: Size, background: number): void {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    this.compose(pictures, camera, size, background, 1);
  }

  /** Waits for the GPU. */
  read(pictures: Pictures, camera: Camera, size: Size, background: number): ImageData {
    const { gl } = this;
    const image = new ImageData(size.width, size.height);
    const [target, texture] = [gl.createFramebuffer(), this.createTexture()];
    this.allocate(texture, size);
    gl.bindFramebuffer(gl.FRAMEBUFFER, target);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    gl.viewport(0, 0, size.width, size.height);
    this.compose(pictures, camera, size, background, -1); // Rows are read bottom first.
    gl.readPixels(0, 0, size.width, size.height, gl.RGBA, gl.UNSIGNED_BYTE, image.data);
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.deleteFramebuffer(target);
    this.deleteTexture(texture);
    return image;
  }

  private compose(pictures: Pictures, camera: Camera, size: Size, background: number, up: 1 | -1): void {
    const { gl } = this;
    gl.clearColor((background >> 16) / 255, ((background >> 8) & 255) / 255, (background & 255) / 255, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);

    const clipX = (px: number) => (2 * px) / size.width - 1;
    const clipY = (px: number) => up * (1 - (2 * px) / size.height);
    for (const { picture, placement } of inSight(pictures, camera, size)) {
      const filter = placement.aligned ? gl.NEAREST : gl.LINEAR;
      const wrap = picture.seam ? gl.REPEAT : gl.CLAMP_TO_EDGE;
      gl.bindTexture(gl.TEXTURE_2D, picture.texture);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, filter);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, filter);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrap);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrap);
      const corners = placement.vertices.flatMap(({ x, y }) => [clipX(x), clipY(y)]);
      const sources = placement.vertices.flatMap(({ u, v, w }) => [u, v, w]);
      gl.uniform2fv(this.corners, corners);
      gl.uniform3fv(this.sources, sources);
      gl.drawArrays(gl.TRIANGLE_FAN, 0, placement.vertices.length);
    }
  }

  private prepare(): void {
    const { gl } = this;
    const program = gl.createProgram();
    for (const [kind, source] of [
      [gl.VERTEX_SHADER, VERTEX_SHADER],
      [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
    ] as const) {
      const shader = gl.createShader(kind);
      if (!shader) return; // The context is lost already; this runs again when it is restored.
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    gl.useProgram(program);
    this.sources = gl.getUniformLocation(program, "sources");
    this.corners = gl.getUniformLocation(program, "corners");
    // Both would change colours that must reach the screen as they were sent.
    gl.disable(gl.DITHER);
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
  }
}
