// Virtual calls, thunks, member pointers, templates and static constructors.
#include "corpus.h"

#include <stdlib.h>

void *operator new(size_t size)
{
    return malloc(size);
}

void operator delete(void *block) noexcept
{
    free(block);
}

void operator delete(void *block, size_t) noexcept
{
    free(block);
}

extern "C" void __cxa_pure_virtual()
{
    abort();
}

template <typename T> class List
{
  public:
    void add(T value)
    {
        head = new Node{value, head};
    }
    template <typename Visit> void each(Visit visit) const
    {
        for (const Node *node = head; node; node = node->next)
            visit(node->value);
    }

  private:
    struct Node {
        T value;
        Node *next;
    };
    Node *head = nullptr;
};

struct Shape {
    virtual ~Shape() = default;
    virtual long area() const = 0;
    virtual long outline() const = 0;
    virtual void grow(int by) = 0;
};

struct Named {
    virtual ~Named() = default;
    virtual void describe() const = 0;
};

template <int Sides> class Polygon : public Shape, public Named
{
  public:
    explicit Polygon(int side) : side(side)
    {
    }
    ~Polygon() override
    {
        printf("%d sides gone\n", Sides);
    }
    long area() const override
    {
        return static_cast<long>(side) * side * Sides * Sides / 13;
    }
    long outline() const override
    {
        return static_cast<long>(side) * Sides;
    }
    void grow(int by) override
    {
        side += by;
    }
    void describe() const override
    {
        printf("%d sides of %d: %ld\n", Sides, side, area());
    }

  private:
    int side;
};

class Group : public Shape
{
  public:
    ~Group() override
    {
        members.each([](Shape *member) { delete member; });
    }
    long area() const override
    {
        return sum(&Shape::area);
    }
    long outline() const override
    {
        return sum(&Shape::outline);
    }
    void grow(int by) override
    {
        members.each([by](Shape *member) { member->grow(by); });
    }
    List<Shape *> members;

  private:
    long sum(long (Shape::*measure)() const) const
    {
        long total = 0;
        members.each([&](const Shape *member) { total += (member->*measure)(); });
        return total;
    }
};

static List<const Named *> names;

template <int Sides> static Shape *make()
{
    auto *polygon = new Polygon<Sides>(static_cast<int>(next_random() % 50));
    names.add(polygon);
    return polygon;
}

static Shape *make_group(int depth)
{
    static Shape *(*const makers[])() = {make<3>, make<4>, make<5>, make<6>, make<8>};
    auto *group = new Group;
    for (int i = 0; i < 3; i++)
        group->members.add(depth ? make_group(depth - 1) : makers[next_random() % COUNT(makers)]());
    return group;
}

static Shape *const scene = make_group(2);

int main()
{
    for (int round = 0; round < 20; round++) {
        scene->grow(round);
        printf("%ld %ld\n", scene->area(), scene->outline());
    }
    names.each([](const Named *named) { named->describe(); });
    delete scene;
    return 0;
}
