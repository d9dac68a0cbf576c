#pragma once

#include <anomlet/video/model.hpp>
#include <atomic>
#include <memory>

namespace anomlet::video::detail {

struct optional_members {
  int explain;
  int selected_count;
  int replayable;
};

/// A name is ambiguous here exactly if `Model` has a member of that name, whatever its form.
template <class Model>
struct name_probe : std::conditional_t<std::is_final_v<Model>, std::false_type, Model>, optional_members {};

// These also hold for a member that cannot be called as it should be, so that the mistake does not compile.
template <class Model, class B>
concept has_explain = !requires {
  &name_probe<Model>::explain;
} || requires(const Model net, inference<B>& ctx, tensor<B, 4> x, tracer trace) { net.explain(ctx, x, trace); };
template <class Model>
concept has_selected_count =
    !requires { &name_probe<Model>::selected_count; } || requires(const Model net) { net.selected_count(index_t{}); };
template <class Model>
concept has_replayable = !requires { &name_probe<Model>::replayable; } || requires { Model::replayable; };

/// A model of any type. All that is built around a model is then compiled once for a back end, not once for a recipe.
template <backend B>
class any_model {
 public:
  /// The model is constructed in place, so it need not be movable.
  template <model<B> Model, class... Arguments>
  explicit any_model(std::in_place_type_t<Model>, Arguments&... arguments) {
    auto held = std::make_unique<holder<Model>>(arguments...);
    parameters_ = nn::named_parameters<B>(held->net);
    if constexpr (has_replayable<Model>) held->replayable = Model::replayable;
    held_ = std::move(held);
  }

  tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const { return held_->score(ctx, x); }
  losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const { return held_->loss(ctx, bags); }
  void explain(inference<B>& ctx, const tensor<B, 4>& x, tracer trace) const { held_->explain(ctx, x, trace); }
  [[nodiscard]] index_t selected_count(index_t length) const { return held_->selected_count(length); }
  /// It turns false for good once scoring has changed a mutable member of the model, which a replay would not do.
  [[nodiscard]] const std::atomic<bool>& replayable() const { return held_->replayable; }

  void visit(auto member) {
    for (const nn::named_parameter<B>& each : parameters_) member(each.name, *each.values);
  }

 private:
  struct interface {
    mutable std::atomic<bool> replayable{true};

    virtual ~interface() = default;
    virtual tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const = 0;
    virtual losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const = 0;
    virtual void explain(inference<B>& ctx, const tensor<B, 4>& x, tracer trace) const = 0;
    [[nodiscard]] virtual index_t selected_count(index_t length) const = 0;
  };

  template <class Model>
  struct holder final : interface {
    Model net;

    explicit holder(auto&... arguments) : net(arguments...) {}

    tensor<B, 2> score(inference<B>& ctx, const tensor<B, 4>& x) const override {
      tensor<B, 2> scores;
      watch_for_changes([&] { scores = net.score(ctx, x); });
      return scores;
    }
    losses::terms<B> loss(training<B>& ctx, const mil::batch<B>& bags) const override { return net.loss(ctx, bags); }

    void explain([[maybe_unused]] inference<B>& ctx, [[maybe_unused]] const tensor<B, 4>& x,
                 [[maybe_unused]] tracer trace) const override {
      if constexpr (has_explain<Model, B>) watch_for_changes([&] { net.explain(ctx, x, trace); });
    }

    [[nodiscard]] index_t selected_count([[maybe_unused]] index_t length) const override {
      if constexpr (has_selected_count<Model>) {
        return std::clamp<index_t>(net.selected_count(length), 1, length);
      } else {
        return 1;
      }
    }

    void watch_for_changes(const auto& use_net) const {
      if (!recording_backend<B> || !this->replayable) return use_net();
      const auto bytes = std::as_bytes(std::span(std::addressof(net), 1));
      const std::vector<std::byte> before(bytes.begin(), bytes.end());
      use_net();
      if (!std::ranges::equal(bytes, before)) this->replayable = false;
    }
  };

  std::unique_ptr<interface> held_;
  std::vector<nn::named_parameter<B>> parameters_;
};

}  // namespace anomlet::video::detail
