package dev.continuo.worker.sql;

/** A table that suits its target. */
public record Fit<T>(Target target, T table) {}
