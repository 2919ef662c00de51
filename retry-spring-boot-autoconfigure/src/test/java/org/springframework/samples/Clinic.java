package org.springframework.samples;

import dev.transientretry.spring.Apps;
import dev.transientretry.spring.TransientRetry;

/** An application's class in the package of Spring's own samples. */
public class Clinic {

    @TransientRetry
    public int visit() {
        return Apps.succeedOn(2);
    }
}
