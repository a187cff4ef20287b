package kafka

import (
	"fmt"
	"maps"
	"slices"
)

// Admin is the SCRAM user of a secured cluster whom no ACL binds.
const Admin = "admin"

// Secured returns the options with TLS, SCRAM-SHA-512 and ACLs for clients. What no ACL allows is refused.
// The certificate and its PKCS #8 key are PEM.
func (o Options) Secured(certificate, key []byte, adminPassword string) Options {
	properties := map[string]string{
		"listener.security.protocol.map":                      "CLIENT:SASL_SSL,INTERNAL:PLAINTEXT,CONTROLLER:PLAINTEXT",
		"sasl.enabled.mechanisms":                             "SCRAM-SHA-512",
		"listener.name.client.scram-sha-512.sasl.jaas.config": "org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"ssl.keystore.type":                                   "PEM",
		"ssl.keystore.certificate.chain":                      string(certificate),
		"ssl.keystore.key":                                    string(key),
		"authorizer.class.name":                               "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		// Only the brokers' own listeners are anonymous.
		"super.users": "User:ANONYMOUS;User:" + Admin,
	}
	maps.Copy(properties, o.Properties)
	o.Properties = properties
	o.FormatArgs = slices.Concat(o.FormatArgs, []string{"--add-scram", fmt.Sprintf("SCRAM-SHA-512=[name=%s,password=%s]", Admin, adminPassword)})
	return o
}
