package dev.transientretry.storefront.demo;

import dev.transientretry.spring.durable.StoredCalls;
import dev.transientretry.storefront.shop.Agent;
import dev.transientretry.storefront.shop.Checkout;
import dev.transientretry.storefront.shop.Inventory;
import dev.transientretry.storefront.shop.Payments;
import dev.transientretry.storefront.shop.Payments.Charge;
import dev.transientretry.storefront.shop.Shipping;
import dev.transientretry.storefront.shop.Warehouse;
import dev.transientretry.storefront.upstream.Mishap;
import dev.transientretry.storefront.upstream.Upstream;
import dev.transientretry.storefront.upstream.Weather;
import java.time.Instant;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;
import org.springframework.web.client.RestClientException;

/** Stages one fault after another, and prints what the shop did and what the other side saw. */
@Component
record Tour(
        Narrator narrator,
        Upstream upstream,
        Rival rival,
        Inventory inventory,
        Payments payments,
        Shipping shipping,
        Warehouse warehouse,
        Checkout checkout,
        Agent agent,
        StoredCalls stored) {

    private static final int ALARMS = 30;
    private static final int READINGS = 30;

    void run() {
        narrator.scene(
                "A read meets a 503, then a 429 with Retry-After: 1",
                "inventory",
                () -> stock(Mishap.UNAVAILABLE, Mishap.THROTTLED));
        narrator.scene(
                "A read keeps failing, so its fallback answers",
                "inventory",
                () -> stock(Mishap.ERROR, Mishap.ERROR, Mishap.ERROR, Mishap.ERROR));
        narrator.scene("A payment goes through, but its reply is lost", "payments", () -> pay(payments::charge));
        narrator.scene("The same, with an Idempotency-Key", "payments", () -> pay(payments::chargeWithKey));
        narrator.scene(
                "An expired token gets 401, so the request is sent again with a new one", "shipping", this::quote);
        narrator.scene("A transaction deadlocks", "warehouse", this::move);
        narrator.scene(
                "A checkout charges through a client that cannot be watched, then deadlocks", "checkout", this::buy);
        narrator.scene(
                "The agent sends %d alarms and %d readings into an outage".formatted(ALARMS, READINGS),
                "",
                this::rideOutOutage);
    }

    private String stock(Mishap... mishaps) {
        upstream.script("/stock", mishaps);
        return "availability: " + inventory.stock("kettle").availability();
    }

    private String pay(Consumer<Charge> payment) {
        upstream.script("/charges", Mishap.LOST_REPLY);
        String order = UUID.randomUUID().toString();
        String result = "paid";
        try {
            payment.accept(new Charge(order, 2900));
        } catch (RestClientException failure) {
            result = "the caller gets the exception";
        }
        return result + "; charges made: " + upstream.ledger("/charges").count(order);
    }

    private String quote() {
        upstream.expireToken();
        int cents = shipping.quote("NL").cents();
        return "quoted " + cents + " cents; tokens fetched: "
                + upstream.ledger("/token").total();
    }

    private String move() {
        int before = rival.items("south");
        rival.deadlock(() -> warehouse.move("north", "south", 1));
        return "items moved: " + (rival.items("south") - before);
    }

    private String buy() {
        String order = UUID.randomUUID().toString();
        rival.deadlock(() -> checkout.buy(order, 2900));
        return "charges made: " + upstream.ledger("/charges").count(order) + "; orders saved: " + checkout.saved(order);
    }

    private String rideOutOutage() {
        // What an earlier run left goes first, or these readings would push it out.
        awaitDelivery();
        // The time tells these reports from those that an earlier run left in the database.
        Instant at = Instant.now();
        upstream.weather(Weather.OUTAGE);
        IntStream.rangeClosed(1, ALARMS).forEach(n -> agent.raise(new Agent.Alarm(at, "Door " + n + " is open")));
        IntStream.rangeClosed(1, READINGS).forEach(n -> agent.report(new Agent.Reading(at, -n)));
        System.out.println("  the calls are stored and return; then the upstream comes back");
        upstream.weather(Weather.CALM);
        awaitDelivery();
        return "delivered: %d alarms and %d readings"
                .formatted(
                        upstream.ledger("/alarms").count(at.toString()),
                        upstream.ledger("/readings").count(at.toString()));
    }

    private void awaitDelivery() {
        Patience.await(() -> stored.counts().values().stream().allMatch(counts -> counts.stored() == 0));
    }
}
