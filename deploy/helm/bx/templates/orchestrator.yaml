{{ include "bx.deployment" (list $ "orchestrator") }}
      containers:
        - {{ include "bx.role" (list $ "orchestrator") | indent 10 | trim }}
          {{- include "bx.image" (list $ "platform") | nindent 10 }}
          {{- include "bx.confined" $ | nindent 10 }}
          # Lets the load balancer forget this pod before it stops listening.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
      volumes:
        {{- include "bx.configVolume" $ | nindent 8 }}
        {{- include "bx.volumes" (list $ (list "orchestrator") (list "platform" "orchestrator")) | trim | nindent 8 }}
