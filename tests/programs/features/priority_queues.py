import heapq
import math

Graph = dict[str, list[tuple[str, int]]]


def shortest(graph: Graph, start: str) -> dict[str, int]:
    best = {start: 0}
    heap = [(0, start)]
    while heap:
        cost, node = heapq.heappop(heap)
        if cost > best[node]:
            continue
        for target, weight in graph.get(node, []):
            if cost + weight < best.get(target, math.inf):
                best[target] = cost + weight
                heapq.heappush(heap, (cost + weight, target))
    return best


print(shortest({"s": [("a", 7), ("b", 2)], "b": [("a", 3), ("t", 9)], "a": [("t", 1)]}, "s"))
values = [9, 4, 7, 1, 8, 2, 6]
print(heapq.nlargest(3, values), heapq.nsmallest(2, ["ccc", "a", "bb"], key=len))
largest_first = [-value for value in values]
heapq.heapify(largest_first)
print([-heapq.heappop(largest_first) for _ in range(3)])
heapq.heapify(values)
print(values, values[0])
print(heapq.heappushpop(values, 0), heapq.heapreplace(values, 5), values)
print(list(heapq.merge([1, 4, 9], [2, 3], range(5, 8))))
print(list(heapq.merge(["ccc", "a"], ["dddd", "bb"], key=len, reverse=True)))
