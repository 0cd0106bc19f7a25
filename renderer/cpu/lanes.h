#pragma once

// Eight numbers at once, with GLSL's operators and functions. Part of kernel.cpp.

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include <cstring>

#include "renderer/cpu/shared_stages.h"

namespace diecast::cpu::DIECAST_BUILD {

constexpr int kLanes = kBlockPx;
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Floats = float __attribute__((vector_size(4 * kLanes)));

struct Mask {
  Ints all_or_none;

  friend Mask operator&&(Mask a, Mask b) { return {a.all_or_none & b.all_or_none}; }
  friend Mask operator||(Mask a, Mask b) { return {a.all_or_none | b.all_or_none}; }
  friend Mask operator!(Mask a) { return {~a.all_or_none}; }

  [[nodiscard]] uint bits() const {
#ifdef __AVX2__
    return __builtin_ia32_movmskps256(reinterpret_cast<Floats>(all_or_none));
#else
    uint bits = 0;
    for (int lane = 0; lane < kLanes; ++lane) bits |= all_or_none[lane] & (1 << lane);
    return bits;
#endif
  }
};

template <class Number, class Vector>
struct Lanes {
  Vector all;

  Lanes() = default;
  Lanes(Number number) : all(number - Vector{}) {}
  explicit Lanes(Vector vector) : all(vector) {}
  template <class Other, class Others>
  explicit Lanes(Lanes<Other, Others> other) : all(__builtin_convertvector(other.all, Vector)) {}

  Number operator[](uint lane) const { return reinterpret_cast<const Number*>(&all)[lane]; }

  friend Lanes operator+(Lanes a, Lanes b) { return Lanes(a.all + b.all); }
  friend Lanes operator-(Lanes a, Lanes b) { return Lanes(a.all - b.all); }
  friend Lanes operator*(Lanes a, Lanes b) { return Lanes(a.all * b.all); }
  friend Lanes operator/(Lanes a, Lanes b) { return Lanes(a.all / b.all); }
  friend Lanes operator-(Lanes a) { return Lanes(-a.all); }
  friend Lanes operator&(Lanes a, Lanes b) { return Lanes(a.all & b.all); }
  friend Lanes operator|(Lanes a, Lanes b) { return Lanes(a.all | b.all); }
  friend Lanes operator^(Lanes a, Lanes b) { return Lanes(a.all ^ b.all); }
  friend Lanes operator<<(Lanes a, Lanes b) { return Lanes(a.all << b.all); }
  friend Lanes operator>>(Lanes a, Lanes b) { return Lanes(a.all >> b.all); }
  friend Lanes operator~(Lanes a) { return Lanes(~a.all); }
  friend Mask operator<(Lanes a, Lanes b) { return {a.all < b.all}; }
  friend Mask operator>(Lanes a, Lanes b) { return {a.all > b.all}; }
  friend Mask operator<=(Lanes a, Lanes b) { return {a.all <= b.all}; }
  friend Mask operator>=(Lanes a, Lanes b) { return {a.all >= b.all}; }
  friend Mask operator==(Lanes a, Lanes b) { return {a.all == b.all}; }
  friend Mask operator!=(Lanes a, Lanes b) { return {a.all != b.all}; }
  friend Lanes mix(Lanes no, Lanes yes, Mask mask) { return Lanes(mask.all_or_none ? yes.all : no.all); }

  // Against a constant, GCC would compare and blend.
  friend Lanes min(Lanes a, Lanes b) {
#ifdef __AVX2__
    if constexpr (std::is_same_v<Number, float>) return Lanes(__builtin_ia32_minps256(a.all, b.all));
#endif
    return Lanes(a.all < b.all ? a.all : b.all);
  }
  friend Lanes max(Lanes a, Lanes b) {
#ifdef __AVX2__
    if constexpr (std::is_same_v<Number, float>) return Lanes(__builtin_ia32_maxps256(a.all, b.all));
#endif
    return Lanes(a.all > b.all ? a.all : b.all);
  }
};

inline Lanes<float, Floats> floor(Lanes<float, Floats> value) {
#ifdef __AVX2__
  constexpr int kDownQuietly = 9;
  value.all = __builtin_ia32_roundps256(value.all, kDownQuietly);
#else
  for (int lane = 0; lane < kLanes; ++lane) value.all[lane] = floor(value.all[lane]);
#endif
  return value;
}

inline Lanes<float, Floats> ceil(Lanes<float, Floats> value) {
  return 0 - floor(0 - value);
}

inline Lanes<float, Floats> abs(Lanes<float, Floats> value) {
  return Lanes<float, Floats>(reinterpret_cast<Floats>(reinterpret_cast<Ints>(value.all) & INT32_MAX));
}

inline Lanes<float, Floats> sqrt(Lanes<float, Floats> value) {
#ifdef __AVX2__
  value.all = __builtin_ia32_sqrtps256(value.all);
#else
  for (int lane = 0; lane < kLanes; ++lane) value.all[lane] = __builtin_sqrtf(value.all[lane]);
#endif
  return value;
}

using kernel::intBitsToFloat;
inline Lanes<float, Floats> intBitsToFloat(Lanes<int, Ints> bits) {  // NOLINT(readability-identifier-naming)
  return Lanes<float, Floats>(reinterpret_cast<Floats>(bits.all));
}

/// For each mask of lanes, the numbers of those that are set, a byte each.
struct SetLanes {
  uint64_t bytes[1 << kLanes] = {};  // NOLINT(*-avoid-c-arrays)

  constexpr SetLanes() {
    for (uint mask = 0; mask < 1U << kLanes; ++mask) {
      for (int lane = kLanes - 1; lane >= 0; --lane) {
        if (((mask >> lane) & 1) != 0) bytes[mask] = bytes[mask] << 8 | lane;
      }
    }
  }
};

/// Packing a vector by these takes no branch, and which shapes pass a test cannot be predicted.
inline Ints set_lanes(uint mask) {
  static constexpr SetLanes kTable;
#ifdef __AVX2__
  return reinterpret_cast<Ints>(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<int64_t>(kTable.bytes[mask]))));
#else
  using Bytes = uint8_t __attribute__((vector_size(kLanes)));
  return __builtin_convertvector(reinterpret_cast<Bytes>(kTable.bytes[mask]), Ints);
#endif
}

template <class Number, class Vector>
void store(Number* to, Vector eight) {
  std::memcpy(to, &eight, sizeof eight);
}

template <class Vector>
Vector shuffled(Vector eight, Ints index) {
#ifdef __AVX2__
  return reinterpret_cast<Vector>(__builtin_ia32_permvarsi256(reinterpret_cast<Ints>(eight), index));
#else
  Vector result;
  for (int lane = 0; lane < kLanes; ++lane) result[lane] = eight[index[lane] & (kLanes - 1)];
  return result;
#endif
}

/// The bits from `first` up: all if that is negative, and none past 31.
inline Words ones_from(Lanes<int, Ints> first) {
  const Ints shift = max(first, {0}).all;
#ifdef __AVX2__
  return reinterpret_cast<Words>(__builtin_ia32_psllv8si(~Ints{}, shift));
#else
  return shift < 32 ? ~Words{} << reinterpret_cast<Words>(shift & 31) : Words{};
#endif
}

/// Four words, which repeat along a block's row as the sample patterns do.
inline Words twice_over(const uint* four) {
#ifdef __AVX2__
  return reinterpret_cast<Words>(_mm256_broadcastsi128_si256(*reinterpret_cast<const __m128i*>(four)));
#else
  return Words{four[0], four[1], four[2], four[3], four[0], four[1], four[2], four[3]};
#endif
}

/// The kernel's inner loops, for eight shapes or pixels at once.
struct WideStages {
  using Int = Lanes<int, Ints>;
  using Uint = Lanes<uint, Words>;
  using Float = Lanes<float, Floats>;
  using Bool = Mask;

  explicit WideStages(SharedStages& stages) : stages(stages), tile(stages.tile) {}

  [[nodiscard]] uint word(uint address, uint index) const { return stages.word(address, index); }
  [[nodiscard]] ivec4 clip_of(const Entry& entry) const { return stages.clip_of(entry); }

  /// May read past the end of a column; the caller masks those lanes off.
  [[nodiscard]] Uint words(uint address, uint index) const {
    Words all;
    std::memcpy(&all, stages.scene + address + index, sizeof all);
    return Uint(all);
  }

  [[nodiscard]] Uint gathered(uint address, Uint index) const {
    const uint* base = stages.scene + address;
    return Uint(Words{base[index[0]], base[index[1]], base[index[2]], base[index[3]], base[index[4]], base[index[5]],
                      base[index[6]], base[index[7]]});
  }

  [[nodiscard]] Uint by_column(Uint address, Int /*x*/) const { return Uint(twice_over(stages.scene + address[0])); }

  static bool in_any_lane(Mask mask) { return mask.bits() != 0; }

  static Int count_bits(Uint bits) {
#ifdef __AVX2__
    using Bytes = char __attribute__((vector_size(32)));
    using Shorts = short __attribute__((vector_size(32)));
    const Bytes counts = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
                          0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    const Bytes by_byte = __builtin_ia32_pshufb256(counts, reinterpret_cast<Bytes>(bits.all & 0x0f0f0f0f)) +
                          __builtin_ia32_pshufb256(counts, reinterpret_cast<Bytes>((bits.all >> 4) & 0x0f0f0f0f));
    return Int(__builtin_ia32_pmaddwd256(__builtin_ia32_pmaddubsw256(by_byte, Bytes{} + 1), Shorts{} + 1));
#else
    bits = bits - ((bits >> 1) & 0x55555555);
    bits = (bits & 0x33333333) + ((bits >> 2) & 0x33333333);
    return Int((((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101) >> 24);
#endif
  }

  // clang-format off
#define SHARED static
#include "renderer/kernel/rect_types.glsl"
#include "renderer/kernel/samples.glsl"
#include "renderer/kernel/rects.glsl"
#include "renderer/kernel/blend.glsl"
#define UNROLLED _Pragma("GCC unroll 4")
#define INOUT(type) type&
#include "renderer/kernel/quads.glsl"
#undef INOUT
#undef UNROLLED
#undef SHARED
  // clang-format on

  SharedStages& stages;
  Tile tile;
};

}  // namespace diecast::cpu::DIECAST_BUILD
