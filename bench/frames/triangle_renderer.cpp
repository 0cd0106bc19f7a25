#include "bench/frames/triangle_renderer.h"

#include <algorithm>
#include <cstring>
#include <source_location>

#include "layout/error.h"

namespace diecast {
namespace {

constexpr uint32_t kVertexShader[] = {
#include "bench/triangles.vert.inc"
};
constexpr uint32_t kFragmentShader[] = {
#include "bench/triangles.frag.inc"
};

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkMemoryPropertyFlags kOnHost =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkImageSubresourceRange kWholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

void check(VkResult result, std::source_location where = std::source_location::current()) {
  if (result >= 0) return;
  throw std::runtime_error("Vulkan error " + std::to_string(result) + " at line " + std::to_string(where.line()));
}

/// Calls one of the vkCreate functions.
template <typename Info, typename Handle>
Handle create(VkResult (*function)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*), VkDevice device,
              const std::type_identity_t<Info>& info, std::source_location where = std::source_location::current()) {
  Handle handle = nullptr;
  check(function(device, &info, nullptr, &handle), where);
  return handle;
}

/// Lets all later commands, and the host, see all earlier writes. Moves `image`, if given, to the general layout.
void barrier(VkCommandBuffer commands, VkImage image = nullptr) {
  constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT, kAnyAccess};
  const VkImageMemoryBarrier layout{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = kAnyAccess,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image,
                                    .subresourceRange = kWholeImage};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &memory, 0, nullptr,
                       image != nullptr ? 1 : 0, &layout);
}

}  // namespace

TriangleRenderer::TriangleRenderer(const TriangleMesh& mesh, uint32_t width_px, uint32_t height_px, bool allow_software)
    : extent_{width_px, height_px} {
  open_device(allow_software);
  camera_ = make_buffer(4 * sizeof(float), kOnHost);
  pixels_ = make_buffer(size_t{4} * width_px * height_px, kOnHost);
  record_frame(mesh);
}

std::span<const uint8_t> TriangleRenderer::draw(const Framing& framing) {
  const auto& [view, region] = framing;
  const double x_px = static_cast<double>(region.world_x_px) + view.phase_x_px + extent_.width / 2.0;
  const double y_px = static_cast<double>(region.world_y_px) + view.phase_y_px + extent_.height / 2.0;
  const std::array camera = {x_px * view.dbu_per_px, -y_px * view.dbu_per_px, 2 / (view.dbu_per_px * extent_.width),
                             -2 / (view.dbu_per_px * extent_.height)};
  std::copy(camera.begin(), camera.end(), static_cast<float*>(camera_.mapped));
  run_commands();
  return {static_cast<const uint8_t*>(pixels_.mapped), size_t{4} * extent_.width * extent_.height};
}

void TriangleRenderer::open_device(bool allow_software) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
  VkInstance instance = nullptr;
  check(vkCreateInstance(&instance_info, nullptr, &instance));
  std::array<VkPhysicalDevice, 16> devices{};
  uint32_t count = devices.size();
  check(vkEnumeratePhysicalDevices(instance, &count, devices.data()));
  for (VkPhysicalDevice candidate : std::span(devices).first(count)) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(candidate, &properties);
    VkQueueFamilyProperties first_family{};
    uint32_t one = 1;
    vkGetPhysicalDeviceQueueFamilyProperties(candidate, &one, &first_family);
    if (properties.apiVersion < VK_API_VERSION_1_3 || (first_family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0) continue;
    if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && !allow_software) continue;
    physical_ = candidate;
    device_name_ = properties.deviceName;
    break;
  }
  if (physical_ == nullptr) throw InputError("found no GPU with Vulkan 1.3 graphics");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                  .dynamicRendering = VK_TRUE};
  const VkDeviceCreateInfo device_info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queue};
  check(vkCreateDevice(physical_, &device_info, nullptr, &device_));
  vkGetDeviceQueue(device_, 0, 0, &queue_);
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = create(vkCreateCommandPool, device_,
                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                             .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT}),
      .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &allocation, &commands_));
}

VkDeviceMemory TriangleRenderer::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(physical_, &memory);
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((needs.memoryTypeBits >> type & 1) != 0 &&
        (memory.memoryTypes[type].propertyFlags & properties) == properties) {
      return create(vkAllocateMemory, device_, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type});
    }
  }
  throw InputError("the device lacks a kind of memory that the baseline needs");
}

TriangleRenderer::Buffer TriangleRenderer::make_buffer(size_t bytes, VkMemoryPropertyFlags properties) {
  Buffer buffer{create(vkCreateBuffer, device_,
                       {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                        .size = bytes,
                        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT})};
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
  VkDeviceMemory memory = allocate(needs, properties);
  check(vkBindBufferMemory(device_, buffer.handle, memory, 0));
  if (properties == kOnHost) check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
  return buffer;
}

VkBuffer TriangleRenderer::upload(std::span<const std::byte> bytes) {
  const Buffer staging = make_buffer(bytes.size(), kOnHost);
  const Buffer resident = make_buffer(bytes.size(), VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  std::memcpy(staging.mapped, bytes.data(), bytes.size());
  const VkBufferCopy all{0, 0, bytes.size()};
  begin_commands();
  vkCmdCopyBuffer(commands_, staging.handle, resident.handle, 1, &all);
  check(vkEndCommandBuffer(commands_));
  run_commands();
  return resident.handle;
}

VkPipeline TriangleRenderer::make_pipeline(VkPipelineLayout layout) {
  const auto stage = [&](VkShaderStageFlagBits kind, std::span<const uint32_t> code) {
    VkShaderModule shader =
        create(vkCreateShaderModule, device_,
               {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
    return VkPipelineShaderStageCreateInfo{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, shader, "main"};
  };
  const std::array stages = {stage(VK_SHADER_STAGE_VERTEX_BIT, kVertexShader),
                             stage(VK_SHADER_STAGE_FRAGMENT_BIT, kFragmentShader)};
  // The camera is an attribute of no stride, so that one recording serves every view.
  const VkVertexInputBindingDescription bindings[] = {{0, 8, VK_VERTEX_INPUT_RATE_VERTEX},
                                                      {1, 24, VK_VERTEX_INPUT_RATE_INSTANCE},
                                                      {2, 0, VK_VERTEX_INPUT_RATE_INSTANCE}};
  const VkVertexInputAttributeDescription attributes[] = {{0, 0, VK_FORMAT_R32G32_SFLOAT, 0},
                                                          {1, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 0},
                                                          {2, 1, VK_FORMAT_R32G32_SFLOAT, 16},
                                                          {3, 2, VK_FORMAT_R32G32B32A32_SFLOAT, 0}};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 3, bindings, 4, attributes};
  const VkPipelineInputAssemblyStateCreateInfo assembly{VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                                                        nullptr, 0, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, static_cast<float>(extent_.width), static_cast<float>(extent_.height), 0, 1};
  const VkRect2D scissor{{}, extent_};
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{.sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState over{
      .blendEnable = VK_TRUE,
      .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
      .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1, .pAttachments = &over};
  const VkPipelineRenderingCreateInfo target{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &kFormat};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &target,
                                          .stageCount = stages.size(),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &samples,
                                          .pColorBlendState = &blend,
                                          .layout = layout};
  VkPipeline pipeline = nullptr;
  check(vkCreateGraphicsPipelines(device_, nullptr, 1, &info, nullptr, &pipeline));
  return pipeline;
}

void TriangleRenderer::record_frame(const TriangleMesh& mesh) {
  std::vector<uint32_t> indices;
  for (uint32_t quad = 0; quad < std::ranges::max(mesh.batches, {}, &TriangleMesh::Batch::quads).quads; ++quad) {
    for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) indices.push_back(4 * quad + corner);
  }
  VkBuffer index_buffer = upload(std::as_bytes(std::span(indices)));
  const VkBuffer vertex_buffers[] = {upload(std::as_bytes(std::span(mesh.quads))),
                                     upload(std::as_bytes(std::span(mesh.instances))),
                                     make_buffer(4 * sizeof(float), VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).handle};

  VkImage image = create(vkCreateImage, device_,
                         {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          .imageType = VK_IMAGE_TYPE_2D,
                          .format = kFormat,
                          .extent = {extent_.width, extent_.height, 1},
                          .mipLevels = 1,
                          .arrayLayers = 1,
                          .samples = VK_SAMPLE_COUNT_1_BIT,
                          .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT});
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device_, image, &needs);
  check(vkBindImageMemory(device_, image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0));
  const VkRenderingAttachmentInfo attachment{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = create(vkCreateImageView, device_,
                                                                 {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                                                  nullptr,
                                                                  0,
                                                                  image,
                                                                  VK_IMAGE_VIEW_TYPE_2D,
                                                                  kFormat,
                                                                  {},
                                                                  kWholeImage}),
                                             .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
  const VkRenderingInfo rendering{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, extent_}, 1, 0, 1, &attachment};
  const VkPushConstantRange color{VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(TriangleMesh::Batch::rgba)};
  VkPipelineLayout layout = create(vkCreatePipelineLayout, device_,
                                   {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &color});

  begin_commands();
  const VkBufferCopy camera{0, 0, 4 * sizeof(float)};
  vkCmdCopyBuffer(commands_, camera_.handle, vertex_buffers[2], 1, &camera);
  barrier(commands_, image);
  vkCmdBeginRendering(commands_, &rendering);
  vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, make_pipeline(layout));
  const VkDeviceSize offsets[3] = {};
  vkCmdBindVertexBuffers(commands_, 0, 3, vertex_buffers, offsets);
  vkCmdBindIndexBuffer(commands_, index_buffer, 0, VK_INDEX_TYPE_UINT32);
  for (const TriangleMesh::Batch& batch : mesh.batches) {
    vkCmdPushConstants(commands_, layout, color.stageFlags, 0, color.size, batch.rgba.data());
    vkCmdDrawIndexed(commands_, 6 * batch.quads, batch.instances, 0, static_cast<int32_t>(4 * batch.first_quad),
                     batch.first_instance);
  }
  vkCmdEndRendering(commands_);
  barrier(commands_);
  const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = {extent_.width, extent_.height, 1}};
  vkCmdCopyImageToBuffer(commands_, image, VK_IMAGE_LAYOUT_GENERAL, pixels_.handle, 1, &all);
  barrier(commands_);
  check(vkEndCommandBuffer(commands_));
}

void TriangleRenderer::begin_commands() {
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &info));
}

void TriangleRenderer::run_commands() {
  const VkSubmitInfo info{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue_, 1, &info, nullptr));
  check(vkQueueWaitIdle(queue_));
}

}  // namespace diecast
