# What differs between the services. shared.yaml adds the rest.
apiVersion: apps/v1
kind: Deployment
metadata: {name: fraud, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: fraud}}
  template:
    metadata: {labels: {app: fraud}}
    spec:
      containers:
        - name: service
          image: pavane-fraud
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-fraud}}]
---
apiVersion: v1
kind: Service
metadata: {name: fraud}
spec: {selector: {app: fraud}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: promo, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: promo}}
  template:
    metadata: {labels: {app: promo}}
    spec:
      containers:
        - name: service
          image: pavane-promo
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-promo}}]
---
apiVersion: v1
kind: Service
metadata: {name: promo}
spec: {selector: {app: promo}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: inventory, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: inventory}}
  template:
    metadata: {labels: {app: inventory}}
    spec:
      containers:
        - name: service
          image: pavane-inventory
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-inventory}}]
---
apiVersion: v1
kind: Service
metadata: {name: inventory}
spec: {selector: {app: inventory}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: booking, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: booking}}
  template:
    metadata: {labels: {app: booking}}
    spec:
      containers:
        - name: service
          image: pavane-booking
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-booking}}]
---
apiVersion: v1
kind: Service
metadata: {name: booking}
spec: {selector: {app: booking}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: payment, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: payment}}
  template:
    metadata: {labels: {app: payment}}
    spec:
      containers:
        - name: service
          image: pavane-payment
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-payment}}]
---
apiVersion: v1
kind: Service
metadata: {name: payment}
spec: {selector: {app: payment}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers:
        - name: service
          image: pavane-ledger
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-ledger}}]
---
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec: {selector: {app: ledger}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notification, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: notification}}
  template:
    metadata: {labels: {app: notification}}
    spec:
      containers:
        - name: service
          image: pavane-notification
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-notification}}]
---
apiVersion: v1
kind: Service
metadata: {name: notification}
spec: {selector: {app: notification}, ports: [{name: http, port: 8080}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tracker, labels: {tier: service}}
spec:
  selector: {matchLabels: {app: tracker}}
  template:
    metadata: {labels: {app: tracker}}
    spec:
      containers:
        - name: service
          image: pavane-tracker
          envFrom: [{secretRef: {name: pavane}}, {secretRef: {name: pavane-tracker}}]
---
apiVersion: v1
kind: Service
metadata: {name: tracker}
spec: {selector: {app: tracker}, ports: [{name: http, port: 8080}]}
