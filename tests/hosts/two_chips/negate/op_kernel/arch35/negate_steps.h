// Host and kernel share this, as they share an expression graph of atvoss.
using namespace AscendC;

struct NegateTiling {
    uint32_t count;
};

template <class T>
struct Flip {};
template <class... Steps>
struct IsFlip : std::false_type {};
template <class T>
struct IsFlip<Flip<T>> : std::true_type {};
template <typename U, template <typename, int...> typename T>
struct IsFlip<T<U>> : std::false_type {};
static_assert(IsFlip<Flip<float>>::value);
