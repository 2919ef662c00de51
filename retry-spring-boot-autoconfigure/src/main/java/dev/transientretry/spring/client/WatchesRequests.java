package dev.transientretry.spring.client;

/** A client, or a part of one, that reports the requests which pass through it. */
public interface WatchesRequests {}
