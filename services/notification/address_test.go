package notification

import (
	"net/netip"
	"strings"
	"testing"
)

func TestOnlyThePublicInternetIsPublic(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: `1.1.1.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 223.255.255.255
			2606:4700::1 2001:200::1 ::ffff:1.1.1.1 64:ff9b::101:101`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254
			172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.19.0.1 224.0.0.1 240.0.0.1 255.255.255.255
			:: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1
			2001:db8::1%eth0 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff02::1`,
	} {
		for address := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(address)) != want {
				t.Errorf("isPublic(%s) should be %t", address, want)
			}
		}
	}
}

func TestWhichURLsAWebhookMayHave(t *testing.T) {
	for url, want := range map[string]bool{
		"https://shop.example/hook?a=b": true, "http://1.1.1.1:8080": true,
		"shop.example/hook": false, "ftp://shop.example": false, "https://": false, "https://u:p@shop.example": false,
		"https://shop.example/\n": false, "http://10.0.0.1": false, "http://[::1]:80": false, "http://shop.example:99999": false,
	} {
		if err := checkURL(url, false); (err == nil) != want {
			t.Errorf("checkURL(%q) = %v", url, err)
		}
	}
}
