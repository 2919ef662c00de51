package dev.transientretry.spring.servlet;

import dev.transientretry.spring.BlockingScenariosTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScenariosInARequestIT extends BlockingScenariosTest {

    @RegisterExtension
    static final Site SITE = new Site();
}
