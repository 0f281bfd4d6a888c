package dev.continuo.e2e.amqp;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import javax.security.auth.Subject;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.settings.impl.AddressFullMessagePolicy;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.apache.activemq.artemis.spi.core.protocol.RemotingConnection;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager5;
import org.apache.activemq.artemis.spi.core.security.jaas.UserPrincipal;

/** The process behind {@link Artemis}. Its arguments are its folder, and the URL of each acceptor. */
final class ArtemisMain {
    private static final int SMALL_BYTES = 20_000;

    private ArtemisMain() {}

    public static void main(String[] args) throws Exception {
        Path folder = Path.of(args[0]);
        Configuration config = new ConfigurationImpl()
                .setJournalType(JournalType.NIO)
                .setJournalDatasync(false)
                .setJournalBufferTimeout_NIO(100_000)
                .setJournalFileSize(2 << 20)
                .setMaxDiskUsage(-1)
                .setJMXManagementEnabled(false)
                .setAuthenticationCacheSize(0)
                .addAddressSetting("#", new AddressSettings().setAutoDeleteQueues(false))
                .addAddressSetting("blocking.#", small(AddressFullMessagePolicy.BLOCK))
                .addAddressSetting("failing.#", small(AddressFullMessagePolicy.FAIL))
                .addAddressSetting(
                        "missing.#",
                        new AddressSettings().setAutoCreateAddresses(false).setAutoCreateQueues(false));
        config.setBrokerInstance(folder.toFile());
        for (int i = 1; i < args.length; i++) {
            config.addAcceptorConfiguration("acceptor" + i, args[i]);
        }
        config.registerBrokerPlugin(new ActiveMQServerMessagePlugin() {
            @Override
            public void beforeSend(
                    ServerSession session, Transaction tx, Message message, boolean direct, boolean noQueue)
                    throws ActiveMQException {
                String key = message.getStringProperty("continuo_key");
                if (key != null && Files.exists(Artemis.refusal(folder, key))) {
                    throw new ActiveMQException("Refusing " + key + ", as a broker that quotes secretsecret would");
                }
            }
        });
        new EmbeddedActiveMQ()
                .setConfiguration(config)
                .setSecurityManager(new Logins())
                .start();
        System.out.println(Artemis.STARTED);
        Thread.currentThread().join();
    }

    private static AddressSettings small(AddressFullMessagePolicy policy) {
        return new AddressSettings().setMaxSizeBytes(SMALL_BYTES).setAddressFullMessagePolicy(policy);
    }

    private static final class Logins implements ActiveMQSecurityManager5 {
        @Override
        public Subject authenticate(String user, String password, RemotingConnection connection, String domain) {
            if (!validateUser(user, password) && !Artemis.BY_CERTIFICATE.equals(domain)) {
                return null;
            }
            Subject subject = new Subject();
            subject.getPrincipals().add(new UserPrincipal(Artemis.USER));
            return subject;
        }

        @Override
        public boolean authorize(Subject subject, Set<Role> roles, CheckType check, String address) {
            return check != CheckType.SEND || !address.startsWith("forbidden.");
        }

        @Override
        public boolean validateUser(String user, String password) {
            return Artemis.USER.equals(user) && Artemis.PASSWORD.equals(password);
        }

        @Override
        public boolean validateUserAndRole(String user, String password, Set<Role> roles, CheckType check) {
            return validateUser(user, password);
        }
    }
}
