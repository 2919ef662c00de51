package dev.transientretry.spring.durable.replay;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** The routes whose calls this node does not fetch for now, since it would only put them back. Thread-safe. */
final class HeldRoutes {

    /** It bounds the length of the query. Only foreign or broken rows can bring so many routes. */
    private static final int MOST = 1000;

    private final Map<String, BooleanSupplier> held = new ConcurrentHashMap<>();

    /** False if there is no room. */
    boolean hold(String route, BooleanSupplier forAsLongAs) {
        boolean room = held.size() < MOST || held.containsKey(route);
        if (room) {
            held.put(route, forAsLongAs);
        }
        return room;
    }

    /** SQL that leaves out their rows. A route holds only letters, digits and hyphens. */
    String condition() {
        held.values().removeIf(still -> !still.getAsBoolean());
        String routes = held.keySet().stream().map(route -> "'" + route + "'").collect(Collectors.joining(", "));
        return routes.isEmpty() ? "" : " and (route is null or route not in (" + routes + "))";
    }
}
