// Debian's oneTBB is not instrumented, so ThreadSanitizer does not see that a task begins after it was spawned, or that
// a loop returns after its tasks have ended. These stand in front of the library's entry points and say just that much.
// Races between the tasks of one loop are still reported.

#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_group.h>

namespace tbb::detail::r1 {
namespace {

template <class Function>
Function* in_library(const char* mangled_name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, mangled_name));
}

class Announced final : public d1::task {
public:
  explicit Announced(d1::task& inner) : inner_(inner) { __tsan_release(&handover_); }

  d1::task* execute(d1::execution_data& data) override { return run(&d1::task::execute, data); }
  d1::task* cancel(d1::execution_data& data) override { return run(&d1::task::cancel, data); }

private:
  /// A task that throws is cancelled next, so it is deleted only on success.
  d1::task* run(d1::task* (d1::task::*step)(d1::execution_data&), d1::execution_data& data) {
    __tsan_acquire(&handover_);
    d1::task* const next = (inner_.*step)(data);
    delete this;
    return next;
  }

  d1::task& inner_;
  int handover_ = 0;
};

/// Tasks count down an atomic in `wait`, in code that is instrumented.
struct Joining {
  ~Joining() {
    for (size_t word = 0; word < sizeof wait / sizeof(uint64_t); ++word) {
      __tsan_acquire(reinterpret_cast<uint64_t*>(&wait) + word);
    }
  }
  d1::wait_context& wait;
};

}  // namespace

void spawn(d1::task& task, d1::task_group_context& ctx) {
  in_library<void(d1::task&, d1::task_group_context&)>(
      "_ZN3tbb6detail2r15spawnERNS0_2d14taskERNS2_18task_group_contextE")(*new Announced(task), ctx);
}

void execute_and_wait(d1::task& task, d1::task_group_context& t_ctx, d1::wait_context& wait,
                      d1::task_group_context& w_ctx) {
  const Joining joining{wait};
  in_library<decltype(execute_and_wait)>(
      "_ZN3tbb6detail2r116execute_and_waitERNS0_2d14taskERNS2_18task_group_contextERNS2_12wait_contextES6_")(
      task, t_ctx, wait, w_ctx);
}

/// A pipeline hands items on inside the library. With one at a time it stays on the calling thread.
void parallel_pipeline(d1::task_group_context& context, size_t /*items*/, const d1::filter_node& filters) {
  in_library<decltype(parallel_pipeline)>(
      "_ZN3tbb6detail2r117parallel_pipelineERNS0_2d118task_group_contextEmRKNS2_11filter_nodeE")(context, 1, filters);
}

// The library's pools would reuse memory unseen.

void* cache_aligned_allocate(size_t bytes) {
  return operator new(bytes, std::align_val_t{max_nfs_size});
}

void cache_aligned_deallocate(void* memory) {
  operator delete(memory, std::align_val_t{max_nfs_size});
}

void* allocate(d1::small_object_pool*& pool, size_t bytes) {
  void* const memory = cache_aligned_allocate(bytes);
  pool = static_cast<d1::small_object_pool*>(memory);
  return memory;
}

void* allocate(d1::small_object_pool*& pool, size_t bytes, const d1::execution_data& /*data*/) {
  return allocate(pool, bytes);
}

void deallocate(d1::small_object_pool& /*pool*/, void* ptr, size_t /*bytes*/) {
  cache_aligned_deallocate(ptr);
}

void deallocate(d1::small_object_pool& pool, void* ptr, size_t bytes, const d1::execution_data& /*data*/) {
  deallocate(pool, ptr, bytes);
}

}  // namespace tbb::detail::r1
