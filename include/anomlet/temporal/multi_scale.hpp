#pragma once

#include <anomlet/temporal/non_local.hpp>
#include <anomlet/temporal/pyramid.hpp>
#include <tuple>

namespace anomlet::temporal {

/// Names a block for one of the three places in `multi_scale`: its local branch, its global branch or its fusion.
///
/// Required: a member template `block<B>`, constructible from `(nn::initialiser&, index_t in, index_t out)`. The
/// concept checks only that. The block must also have a `visit`, and an `operator()(ctx, x)` from `[..., time, in]` to
/// `[..., time, out]`.
///
/// Optional members of the block:
/// - `limit_look_ahead(ops::window reach)`, called once after construction, to keep it within `reach`. A fusion's must
///   return the window that is left for the branches. A block that reads later steps needs it to be scored step by
///   step.
/// - For the local branch, `branches(ctx, x)`, which gives the output as a `std::array` of its parts, and so saves a
///   copy.
/// - Those of `nn::deferring`, with which it fuses with its neighbours.
///
/// `pyramid`, `attention` and `pointwise` model it as branches, and `concatenated` and `convolved` as fusions.
template <class P, class B>
concept branch_policy = std::constructible_from<typename P::template block<B>, nn::initialiser&, index_t, index_t>;

/// RTFM's local branch: a `dilated_pyramid` of dilations 1, 2 and 4.
struct pyramid {
  /// The block that this policy names.
  template <backend B>
  struct block : dilated_pyramid<B, 1, 2, 4> {
    /// Makes a block from width `in` to width `out`, which must be a multiple of 3: each dilation gives a third.
    block(nn::initialiser& init, index_t in, index_t out) : dilated_pyramid<B, 1, 2, 4>(init, in, out / 3) {}
  };
};

/// RTFM's global branch: a 1-tap convolution with ReLU that narrows each step, followed by `non_local`.
/// \tparam Style `length_normalised` or `unscaled`.
template <non_local_style Style>
struct attention {
  /// The block that this policy names.
  template <backend B>
  struct block {
    nn::convolution<B, 1, fn::relu> reduce;  ///< From `in` to `out`, with no bias.
    non_local<B, Style> attend;              ///< Lets each step read all the others.

    /// Makes a block from width `in` to width `out`.
    block(nn::initialiser& init, index_t in, index_t out)
        : reduce(init, in, out, nn::with_bias::no), attend(init, out) {}
    /// Maps `x[..., time, in]` to `[..., time, out]`.
    auto operator()(pass<B> auto& ctx, const auto& x) const { return ops::lazy::evaluate(ctx, defer(ctx, x)); }
    /// The lazy form of the call operator; see `ops::lazy`.
    template <pass<B> C, ops::lazy::operand X>
    auto defer(C& ctx, X x) const {
      return attend.defer(ctx, reduce.defer(ctx, std::move(x)));
    }
    /// Says that the block is `nn::deferring`.
    using deferring_type = block;
    /// Limits the steps that each step attends to.
    void limit_look_ahead(ops::window reach) { attend.reach = reach; }
    /// Lists the parameters; see `nn::module_of`.
    void visit(auto member) {
      member("reduce", reduce);
      member("", attend);
    }
  };
};

/// A branch that sees one step at a time: a 1-tap convolution with ReLU. RTFM's ablations put it in place of either of
/// the other branches.
struct pointwise {
  /// The block that this policy names.
  template <backend B>
  using block = nn::convolution<B, 1, fn::relu>;
};

/// The fusion of RTFM's paper: the branches side by side, as they are. It has no parameters.
struct concatenated {
  /// The block that this policy names.
  template <backend B>
  struct block {
    index_t width;  ///< The width of the output.

    /// Makes a block whose output is `out` wide.
    block(nn::initialiser&, index_t, index_t out) : width(out) {}
    /// Returns the first `width` channels of `x`. That is all of them, unless `width` is below 4.
    template <std::size_t Rank>
    tensor<B, Rank> operator()(pass<B> auto& ctx, tensor<B, Rank> x) const {
      return x.cols() == width ? std::move(x) : ops::slice<Rank - 1>(ctx, x, 0, width);
    }

    /// Lists nothing.
    void visit(auto) {}
  };
};

/// The fusion of RTFM's released code: a 3-tap convolution with no bias, ReLU and batch norm.
struct convolved {
  /// The block that this policy names.
  template <backend B>
  struct block : nn::normalised<B, nn::convolution<B, 3, fn::relu>> {
    /// Makes a block from width `in` to width `out`.
    block(nn::initialiser& init, index_t in, index_t out)
        : nn::normalised<B, nn::convolution<B, 3, fn::relu>>{{init, in, out, nn::with_bias::no},
                                                             nn::batch_norm<B>(out)} {}
    /// Takes one step of look-ahead from `reach`, or turns causal if there is none. Returns what is left.
    ops::window limit_look_ahead(ops::window reach) { return this->layer.limit_look_ahead(reach); }
    /// Says that the block is `nn::deferring`.
    using deferring_type = block;
  };
};

/// RTFM's multi-scale temporal network (MTN): `y = x + fuse([local(x), global(x)])`.
///
/// The local branch is `3 * (width / 4)` wide, rounded down, and the global one has the rest. Below a width of 4 they
/// are 3 and 1 wide, and the fusion narrows them. The defaults are the released code; the paper is `multi_scale<B,
/// pyramid, attention<unscaled>, concatenated>`.
///
/// \tparam Local The branch for nearby steps: `pyramid` or `pointwise`.
/// \tparam Global The branch for the whole sequence: `attention<Style>` or `pointwise`.
/// \tparam Fusion What follows the two: `convolved` or `concatenated`.
///
/// \code
/// const temporal::multi_scale<B> encode(init, 2048);
/// const tensor<B, 4> y = encode(ctx, x);  // [bags, crops, time, 2048], in and out
/// \endcode
template <backend B, branch_policy<B> Local = pyramid, branch_policy<B> Global = attention<length_normalised>,
          branch_policy<B> Fusion = convolved>
struct multi_scale {
  typename Local::template block<B> local;    ///< The local branch.
  typename Global::template block<B> global;  ///< The global branch.
  typename Fusion::template block<B> fuse;    ///< The fusion.

  /// Makes the network with fresh parameters.
  /// \param width The width of the input and of the output.
  /// \param reach The steps that each step may read. Of a limited look-ahead, a `convolved` fusion takes one step, and
  /// each branch may use all the rest. `behind` limits the attention only.
  multi_scale(nn::initialiser& init, index_t width, ops::window reach = {})
      : local(init, width, local_width(width)),
        global(init, width, joined_width(width) - local_width(width)),
        fuse(init, joined_width(width), width) {
    if constexpr (requires { fuse.limit_look_ahead(reach); }) reach = fuse.limit_look_ahead(reach);
    if constexpr (requires { local.limit_look_ahead(reach); }) local.limit_look_ahead(reach);
    if constexpr (requires { global.limit_look_ahead(reach); }) global.limit_look_ahead(reach);
  }

  /// Maps `x[..., time, width]` to the same shape.
  template <std::size_t Rank>
    requires(Rank >= 2)
  tensor<B, Rank> operator()(pass<B> auto& ctx, const tensor<B, Rank>& x) const {
    return ops::lazy::evaluate(ctx, defer(ctx, x));
  }

  /// The lazy form of the call operator; see `ops::lazy`.
  template <pass<B> C, ops::lazy::operand X>
  auto defer(C& ctx, X input) const {
    const auto x = ops::lazy::evaluate(ctx, std::move(input));
    return ops::lazy::residual(ctx, x, [&] { return nn::defer(ctx, fuse, join(ctx, x)); });
  }
  /// Says that the block is `nn::deferring`.
  using deferring_type = multi_scale;

  /// Lists the parameters; see `nn::module_of`.
  void visit(auto member) {
    member("local", local);
    member("global", global);
    member("fuse", fuse);
  }

 private:
  static index_t joined_width(index_t width) { return std::max<index_t>(width, 4); }
  static index_t local_width(index_t width) { return joined_width(width) / 4 * 3; }

  /// Both branches side by side.
  template <pass<B> C, std::size_t Rank>
  auto join(C& ctx, const tensor<B, Rank>& x) const {
    const auto parts = [&] {
      if constexpr (std::same_as<Local, pyramid>) {
        return local.defer_branches(ctx, x);
      } else if constexpr (requires { local.branches(ctx, x); }) {
        return local.branches(ctx, x);
      } else {
        return std::array{nn::defer(ctx, local, x)};
      }
    };
    auto both = ops::abreast(ctx, parts, [&] { return nn::defer(ctx, global, x); });
    return std::apply(
        [&](auto&... levels) {
          return ops::lazy::concatenate(ctx, std::move(levels)..., std::move(std::get<1>(both)));
        },
        std::get<0>(both));
  }
};

}  // namespace anomlet::temporal
