/*
 * Licensed under the Apache License, Version 2.0 (the "License");
 * you may not use this file except in compliance with the License.
 * You may obtain a copy of the License at
 *
 *     http://www.apache.org/licenses/LICENSE-2.0
 *
 * Unless required by applicable law or agreed to in writing, software
 * distributed under the License is distributed on an "AS IS" BASIS,
 * WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
 * See the License for the specific language governing permissions and
 * limitations under the License.
 */
package io.openivm.rules.planner;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.openivm.rules.signature.Meanings;
import io.openivm.rules.spi.ChoicePolicy;
import io.openivm.rules.spi.StateChoice;
import io.openivm.rules.spi.StateOption;
import io.openivm.rules.spi.StoredPlan;
import io.openivm.rules.tree.Plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

import static com.google.common.collect.ImmutableList.toImmutableList;
import static java.lang.Math.max;
import static java.lang.Math.min;
import static java.util.Comparator.comparingDouble;
import static java.util.Objects.requireNonNull;

/**
 * Makes and records the choices of one planning. What is forced comes first, then what is stored, and then what statistics say.
 */
final class Choices
{
    // The factor by which an estimate must have moved to overturn a choice, which costs a rebuild
    private static final double DRIFT = 2;
    private static final String EVERYWHERE = "query";
    private static final int SITE_LENGTH = 12;

    /**
     * @param gain from 1 up, the option is worth taking
     */
    record Estimate(double gain, String reason) {}

    /**
     * One way to take an option at some place.
     *
     * @param essence tells it from the other ways
     * @param replacement has the same rows and outputs as the place
     */
    record Candidate(Plan essence, Plan replacement, String subject, Estimate estimate) {}

    private record Offer(String site, String subject, Estimate estimate) {}

    private final List<StateChoice> earlier;
    private final ChoicePolicy policy;
    private final Optional<String> refusal;
    private final List<StateChoice> made = new ArrayList<>();
    private final Meanings meanings = new Meanings(stage -> {
        throw new IllegalArgumentException("a query reads stage " + stage.stage());
    });

    Choices(StoredPlan earlier, ChoicePolicy policy)
    {
        this(earlier.choices().orElse(ImmutableList.of()),
                policy,
                Optional.of("the view was stored by a release without this option").filter(_ -> earlier.choices().isEmpty() && !policy.reconsiders()));
    }

    private Choices(List<StateChoice> earlier, ChoicePolicy policy, Optional<String> refusal)
    {
        this.earlier = ImmutableList.copyOf(earlier);
        this.policy = requireNonNull(policy, "policy is null");
        this.refusal = requireNonNull(refusal, "refusal is null");
    }

    static Choices refusing(String reason)
    {
        return new Choices(ImmutableList.of(), ChoicePolicy.DEFAULT, Optional.of(reason));
    }

    List<StateChoice> made()
    {
        return ImmutableList.copyOf(made);
    }

    /**
     * For an option that is worth taking whatever the statistics. It is one choice for the whole query.
     */
    boolean takes(StateOption option, String subject, String reason)
    {
        return choose(option, ImmutableList.of(new Offer(EVERYWHERE, subject, new Estimate(1, reason)))).isTaken();
    }

    /**
     * The replacement of the candidate that is taken, or else the place as it is.
     */
    Plan rewrite(StateOption option, Plan place, List<Candidate> candidates)
    {
        if (candidates.isEmpty()) {
            return place;
        }
        List<Offer> offers = candidates.stream()
                .map(candidate -> new Offer(signatureOf(place) + signatureOf(candidate.essence()), candidate.subject(), candidate.estimate()))
                .collect(toImmutableList());
        StateChoice choice = choose(option, offers);
        return choice.isTaken() ? candidates.get(Iterables.indexOf(offers, offer -> offer.site().equals(choice.site()))).replacement() : place;
    }

    private StateChoice choose(StateOption option, List<Offer> offers)
    {
        return find(made, option, offers).orElseGet(() -> {
            StateChoice choice = find(earlier, option, offers).filter(stored -> stands(stored, offers)).orElseGet(() -> decide(option, best(offers)));
            made.add(choice);
            return choice;
        });
    }

    private boolean stands(StateChoice choice, List<Offer> offers)
    {
        if (policy.forced().containsKey(choice.option())) {
            return policy.forced().get(choice.option()) == choice.isTaken();
        }
        if (!policy.reconsiders()) {
            return true;
        }
        Offer weighed = choice.isTaken() ? offers.stream().filter(offer -> offer.site().equals(choice.site())).findFirst().orElseThrow() : best(offers);
        double now = weighed.estimate().gain();
        return choice.gain().filter(then -> choice.isTaken() ? now >= min(1, then / DRIFT) : now < max(1, then * DRIFT)).isPresent();
    }

    private StateChoice decide(StateOption option, Offer offer)
    {
        if (policy.forced().containsKey(option)) {
            return new StateChoice(option, offer.site(), offer.subject(), policy.forced().get(option), Optional.empty(), "it is forced");
        }
        double gain = offer.estimate().gain();
        return refusal.map(reason -> new StateChoice(option, offer.site(), offer.subject(), false, Optional.empty(), reason))
                .orElseGet(() -> new StateChoice(option, offer.site(), offer.subject(), gain >= 1, Optional.of(gain), offer.estimate().reason()));
    }

    private static Optional<StateChoice> find(List<StateChoice> choices, StateOption option, List<Offer> offers)
    {
        return choices.stream()
                .filter(choice -> choice.option() == option && offers.stream().anyMatch(offer -> offer.site().equals(choice.site())))
                .findFirst();
    }

    private static Offer best(List<Offer> offers)
    {
        return Collections.max(offers, comparingDouble(offer -> offer.estimate().gain()));
    }

    private String signatureOf(Plan plan)
    {
        return meanings.of(plan).rows().substring(0, SITE_LENGTH);
    }
}
